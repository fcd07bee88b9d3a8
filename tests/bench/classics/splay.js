// A splay tree that lives long, while its nodes and their payloads come and go.
const ROUNDS = 47000;

let seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function make_node(key, value) {
  return {key, value, left: null, right: null};
}

class Tree {
  constructor() {
    this.root = null;
  }
  splay(key) {
    const header = make_node(0, null);
    let left = header,
      right = header,
      node = this.root;
    while (key !== node.key) {
      if (key < node.key) {
        if (node.left != null && key < node.left.key) {
          const child = node.left;
          node.left = child.right;
          child.right = node;
          node = child;
        }
        if (node.left == null) break;
        right.left = node;
        right = node;
        node = node.left;
      } else {
        if (node.right != null && key > node.right.key) {
          const child = node.right;
          node.right = child.left;
          child.left = node;
          node = child;
        }
        if (node.right == null) break;
        left.right = node;
        left = node;
        node = node.right;
      }
    }
    left.right = node.left;
    right.left = node.right;
    node.left = header.right;
    node.right = header.left;
    this.root = node;
  }
  add(key, value) {
    const node = make_node(key, value);
    if (this.root != null) {
      this.splay(key);
      const root = this.root;
      if (root.key === key) return false;
      if (key < root.key) {
        node.left = root.left;
        node.right = root;
        root.left = null;
      } else {
        node.right = root.right;
        node.left = root;
        root.right = null;
      }
    }
    this.root = node;
    return true;
  }
  take_nearest(key) {
    this.splay(key);
    const taken = this.root;
    if (taken.left == null) {
      this.root = taken.right;
    } else {
      this.root = taken.left;
      this.splay(taken.key);
      this.root.right = taken.right;
    }
    return taken.value;
  }
}

function payload(depth, key) {
  if (depth === 0) return {numbers: [key, 1, 2, 3, 4, 5], label: `leaf ${key}`};
  return {left: payload(depth - 1, key), right: payload(depth - 1, key + 1)};
}

const tree = new Tree();
function grow() {
  let key = random(1000000);
  while (!tree.add(key, payload(2, key))) key = random(1000000);
}

for (let i = 0; i < 8000; i++) grow();
let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  grow();
  const leaf = tree.take_nearest(random(1000000)).right.left;
  total += (leaf.numbers[0] % 100) + leaf.label.length;
}
console.log(total);
