// Recursion and allocation: skill trees that are grown, counted and thrown away.
function grow(depth) {
  if (depth === 0) return {left: null, right: null};
  return {left: grow(depth - 1), right: grow(depth - 1)};
}

function count(tree) {
  return tree.left ? 1 + count(tree.left) + count(tree.right) : 1;
}

function ways(steps) {
  return steps < 2 ? 1 : ways(steps - 1) + ways(steps - 2);
}

const kept = grow(15);
let total = 0;
for (let round = 0; round < 500; round++) total += count(grow(12));
console.log(total, count(kept), ways(34));
