// Rows of doubles: products of square matrices, and a sieve over a long array of logicals.
const SIZE = 200,
  LAST = 2000000;

function matrix(entry) {
  return Array.from({length: SIZE}, (_, row) => Array.from({length: SIZE}, (_, column) => entry(row, column)));
}

function product(a, b) {
  const result = matrix(() => 0);
  for (let row = 0; row < SIZE; row++) {
    for (let column = 0; column < SIZE; column++) {
      let sum = 0;
      for (let k = 0; k < SIZE; k++) sum += a[row][k] * b[k][column];
      result[row][column] = sum;
    }
  }
  return result;
}

function primes() {
  const is_prime = new Array(LAST + 1).fill(true);
  let count = 0;
  for (let n = 2; n <= LAST; n++) {
    if (!is_prime[n]) continue;
    count++;
    for (let multiple = n * 2; multiple <= LAST; multiple += n) is_prime[multiple] = false;
  }
  return count;
}

const a = matrix((row, column) => (row - column) / 7),
  b = matrix((row, column) => (row + column) / 11);
let total = 0;
for (let round = 0; round < 8; round++) total += product(a, b)[round][5] + primes();
console.log(Math.floor(total));
