// Backtracking over small arrays: nine queens, and the pancake flips of every permutation of eight.
const ROUNDS = 68;

class Board {
  constructor(size) {
    this.size = size;
    this.rows = new Array(size).fill(true);
    this.rising = new Array(2 * size).fill(true);
    this.falling = new Array(2 * size).fill(true);
  }
  is_free(row, column) {
    return this.rows[row] && this.rising[row + column] && this.falling[row - column + this.size];
  }
  mark(row, column, free) {
    this.rows[row] = free;
    this.rising[row + column] = free;
    this.falling[row - column + this.size] = free;
  }
  solutions(column) {
    if (column === this.size) return 1;
    let found = 0;
    for (let row = 0; row < this.size; row++) {
      if (!this.is_free(row, column)) continue;
      this.mark(row, column, false);
      found += this.solutions(column + 1);
      this.mark(row, column, true);
    }
    return found;
  }
}

function swap(items, i, j) {
  [items[i], items[j]] = [items[j], items[i]];
}

function permute(items, count, visit) {
  if (count === 1) return visit(items);
  for (let i = 0; i < count; i++) {
    permute(items, count - 1, visit);
    swap(items, count % 2 === 0 ? i : 0, count - 1);
  }
}

function flips(items) {
  const stack = items.slice();
  let count = 0;
  while (stack[0] !== 0) {
    for (let i = 0, j = stack[0]; i < j; i++) swap(stack, i, j--);
    count++;
  }
  return count;
}

let boards = 0,
  flipped = 0;
for (let round = 0; round < ROUNDS; round++) {
  boards += new Board(9).solutions(0);
  permute(
    Array.from({length: 8}, (_, i) => i),
    8,
    items => {
      flipped += flips(items);
    },
  );
}
console.log(boards, flipped);
