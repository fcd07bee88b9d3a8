// Differentiates and simplifies formulas, which are trees of records that say what they are.
function constant(value) { return {type: "constant", value} }
function variable(name) { return {type: "variable", name} }
function is(node, value) { return node.type === "constant" && node.value === value }

function sum(left, right) {
  if (is(left, 0)) return right
  if (is(right, 0)) return left
  if (left.type === "constant" && right.type === "constant") return constant(left.value + right.value)
  return {type: "sum", left, right}
}

function product(left, right) {
  if (is(left, 0) || is(right, 0)) return constant(0)
  if (is(left, 1)) return right
  if (is(right, 1)) return left
  return {type: "product", left, right}
}

function power(base, exponent) { return exponent === 1 ? base : {type: "power", base, exponent} }

function derive(node, name) {
  if (node.type === "constant") return constant(0)
  if (node.type === "variable") return constant(node.name === name ? 1 : 0)
  if (node.type === "sum") return sum(derive(node.left, name), derive(node.right, name))
  if (node.type === "product") {
    return sum(product(derive(node.left, name), node.right), product(node.left, derive(node.right, name)))
  }
  return product(product(constant(node.exponent), power(node.base, node.exponent - 1)), derive(node.base, name))
}

function size(node) {
  if (node.type === "sum" || node.type === "product") return 1 + size(node.left) + size(node.right)
  return node.type === "power" ? 1 + size(node.base) : 1
}

let total = 0
for (let round = 0; round < 1500; round++) {
  const x = variable("x"), y = variable("y")
  let formula = product(power(sum(x, constant(round + 2)), 5), sum(product(x, y), power(sum(x, y), 4)))
  for (let order = 0; order < 7; order++) formula = derive(formula, order === 3 ? "y" : "x")
  total += size(formula)
}
console.log(total)
