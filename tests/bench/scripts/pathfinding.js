// Grids and a binary heap: A* across rough ground.
const SIZE = 96;
const STEPS = [
  {x: 1, y: 0},
  {x: -1, y: 0},
  {x: 0, y: 1},
  {x: 0, y: -1},
];

let seed = 11;
const ground = Array.from({length: SIZE * SIZE}, () => {
  seed = (seed * 16807) % 2147483647;
  return 1 + (seed % 5);
});

function push(heap, node) {
  let at = heap.length;
  heap.push(node);
  while (at > 0) {
    const parent = Math.floor((at - 1) / 2);
    if (heap[parent].rank <= node.rank) break;
    heap[at] = heap[parent];
    at = parent;
  }
  heap[at] = node;
}

function pop(heap) {
  const best = heap[0],
    node = heap.pop(),
    count = heap.length;
  if (count === 0) return best;
  let at = 0;
  while (true) {
    let child = at * 2 + 1;
    if (child >= count) break;
    if (child + 1 < count && heap[child + 1].rank < heap[child].rank) child++;
    if (node.rank <= heap[child].rank) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = node;
  return best;
}

function cheapest(from_x, from_y, to_x, to_y) {
  const costs = new Array(SIZE * SIZE).fill(Infinity),
    open = [];
  push(open, {x: from_x, y: from_y, cost: 0, rank: 0});
  while (true) {
    const node = pop(open);
    if (node.x === to_x && node.y === to_y) return node.cost;
    for (const step of STEPS) {
      const x = node.x + step.x,
        y = node.y + step.y;
      if (x < 0 || y < 0 || x >= SIZE || y >= SIZE) continue;
      const cell = y * SIZE + x,
        cost = node.cost + ground[cell];
      if (cost < costs[cell]) {
        costs[cell] = cost;
        push(open, {x, y, cost, rank: cost + Math.abs(to_x - x) + Math.abs(to_y - y)});
      }
    }
  }
}

let total = 0;
for (let trip = 0; trip < 350; trip++)
  total += cheapest(trip % 10, (trip * 7) % SIZE, SIZE - 1 - (trip % 9), (trip * 13) % SIZE);
console.log(total);
