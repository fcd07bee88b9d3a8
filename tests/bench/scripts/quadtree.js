// Allocation that outlives a collection: a quadtree of stars, built each frame and then queried.
function node(x, y, size) {
  return {x, y, size, stars: [], children: null};
}

function add(tree, star) {
  while (tree.children) {
    const half = tree.size / 2;
    tree = tree.children[(star.x < tree.x + half ? 0 : 1) + (star.y < tree.y + half ? 0 : 2)];
  }
  tree.stars.push(star);
  if (tree.stars.length <= 4 || tree.size <= 2) return;
  const {x, y, stars} = tree,
    half = tree.size / 2;
  tree.children = [node(x, y, half), node(x + half, y, half), node(x, y + half, half), node(x + half, y + half, half)];
  tree.stars = null;
  for (const moved of stars) add(tree, moved);
}

function count(tree, left, top, right, bottom) {
  if (right < tree.x || bottom < tree.y || left > tree.x + tree.size || top > tree.y + tree.size) return 0;
  let found = 0;
  if (tree.children) {
    for (const child of tree.children) found += count(child, left, top, right, bottom);
  } else {
    for (const star of tree.stars) {
      if (star.x >= left && star.x < right && star.y >= top && star.y < bottom) found++;
    }
  }
  return found;
}

let seed = 3;
function coordinate() {
  seed = (seed * 16807) % 2147483647;
  return seed % 1024;
}

let total = 0;
for (let frame = 0; frame < 120; frame++) {
  const tree = node(0, 0, 1024);
  for (let i = 0; i < 10000; i++) add(tree, {x: coordinate(), y: coordinate()});
  for (let i = 0; i < 500; i++) {
    const x = coordinate(),
      y = coordinate();
    total += count(tree, x, y, x + 48, y + 48);
  }
}
console.log(total);
