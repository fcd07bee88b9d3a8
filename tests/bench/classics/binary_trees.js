// Allocation: trees of every depth are built, walked and dropped, beside one that stays.
const ROUNDS = 8;
const DEPTH = 16;

class Node {
  constructor(item, left, right) {
    this.item = item;
    this.left = left;
    this.right = right;
  }
  check() {
    return this.left == null ? this.item : this.item + this.left.check() - this.right.check();
  }
  size() {
    return this.left == null ? 1 : 1 + this.left.size() + this.right.size();
  }
}

function build(item, depth) {
  if (depth === 0) return new Node(item, null, null);
  return new Node(item, build(2 * item - 1, depth - 1), build(2 * item, depth - 1));
}

const kept = build(0, DEPTH);
let total = 0;
for (let depth = 4; depth <= DEPTH; depth += 4) {
  const count = ROUNDS << (DEPTH - depth);
  for (let i = 0; i < count; i++) total += build(i % 100, depth).check();
}
console.log(total, kept.size());
