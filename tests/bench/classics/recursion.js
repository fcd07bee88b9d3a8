// Calls that cannot all be inlined: Fibonacci, Ackermann, Takeuchi, and the towers of Hanoi as linked discs.
const ROUNDS = 44;

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function ackermann(m, n) {
  if (m === 0) return n + 1;
  return n === 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
}

function takeuchi(x, y, z) {
  return y < x ? takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y)) : z;
}

class Towers {
  constructor() {
    this.pegs = [null, null, null];
    this.moves = 0;
  }
  put(disc, peg) {
    const top = this.pegs[peg];
    if (top != null && top.size <= disc.size) throw "a large disc on a small one";
    disc.below = top;
    this.pegs[peg] = disc;
  }
  take(peg) {
    const disc = this.pegs[peg];
    this.pegs[peg] = disc.below;
    return disc;
  }
  move(count, from, to) {
    if (count === 0) return;
    const spare = 3 - from - to;
    this.move(count - 1, from, spare);
    this.put(this.take(from), to);
    this.moves++;
    this.move(count - 1, spare, to);
  }
}

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const towers = new Towers();
  for (let size = 17; size > 0; size--) towers.put({size, below: null}, 0);
  towers.move(17, 0, 1);
  total +=
    towers.moves + fibonacci(26 + (round % 2)) + ackermann(3, 6 + (round % 2)) + takeuchi(21, 14, 7 + (round % 2));
}
console.log(total);
