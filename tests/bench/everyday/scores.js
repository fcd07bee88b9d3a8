// A table of high scores as a balanced tree that is never changed, so that each entry makes a new path.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
function height(node) { return node === null ? 0 : node.height }
function make(left, key, right) { return {left, key, right, height: 1 + Math.max(height(left), height(right))} }

function balance(left, key, right) {
  if (height(left) > height(right) + 1) {
    if (height(left.left) >= height(left.right)) return make(left.left, left.key, make(left.right, key, right))
    return make(make(left.left, left.key, left.right.left), left.right.key, make(left.right.right, key, right))
  }
  if (height(right) > height(left) + 1) {
    if (height(right.right) >= height(right.left)) return make(make(left, key, right.left), right.key, right.right)
    return make(make(left, key, right.left.left), right.left.key, make(right.left.right, right.key, right.right))
  }
  return make(left, key, right)
}

function add(node, key) {
  if (node === null) return make(null, key, null)
  if (key < node.key) return balance(add(node.left, key), node.key, node.right)
  if (key > node.key) return balance(node.left, node.key, add(node.right, key))
  return node
}

function visit(node, action) {
  if (node === null) return
  visit(node.left, action)
  action(node.key)
  visit(node.right, action)
}

let total = 0
for (let season = 0; season < 30; season++) {
  let root = null
  for (let i = 0; i < 40000; i++) root = add(root, random(1000000))
  visit(root, key => { total = (total * 3 + key) % 1000003 })
}
console.log(total)
