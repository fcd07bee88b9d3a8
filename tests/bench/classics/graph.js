// Many small arrays: lists of edges, pairs in a heap, and paths that are copied as they grow.
const ROUNDS = 16;
const NODES = 3000;

let seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function make_graph() {
  const edges = Array.from({length: NODES}, () => []);
  for (let from = 0; from < NODES; from++) {
    for (let i = 0; i < 2; i++) {
      const to = (from + 1 + random(i === 0 ? 3 : 200)) % NODES,
        cost = 1 + random(20);
      edges[from].push([to, cost]);
      edges[to].push([from, cost]);
    }
  }
  return edges;
}

function heap_add(heap, pair) {
  let at = heap.length;
  heap.push(pair);
  while (at > 0 && heap[(at - 1) >> 1][0] > pair[0]) {
    heap[at] = heap[(at - 1) >> 1];
    at = (at - 1) >> 1;
  }
  heap[at] = pair;
}

function heap_take(heap) {
  const top = heap[0],
    last = heap.pop();
  if (heap.length === 0) return top;
  let at = 0;
  while (2 * at + 1 < heap.length) {
    let child = 2 * at + 1;
    if (child + 1 < heap.length && heap[child + 1][0] < heap[child][0]) child++;
    if (heap[child][0] >= last[0]) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = last;
  return top;
}

function distances(edges, start) {
  const best = new Array(NODES).fill(1000000),
    heap = [[0, start]];
  best[start] = 0;
  while (heap.length > 0) {
    const [distance, node] = heap_take(heap);
    if (distance > best[node]) continue;
    for (const [to, cost] of edges[node]) {
      if (distance + cost < best[to]) {
        best[to] = distance + cost;
        heap_add(heap, [distance + cost, to]);
      }
    }
  }
  return best;
}

function fewest_hops(edges, start, goal) {
  const seen = new Array(NODES).fill(false),
    paths = [[start]];
  seen[start] = true;
  for (const path of paths) {
    const node = path[path.length - 1];
    if (node === goal) return path;
    for (const edge of edges[node]) {
      if (seen[edge[0]]) continue;
      seen[edge[0]] = true;
      paths.push(path.concat([edge[0]]));
    }
  }
  return [];
}

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const edges = make_graph();
  for (let i = 0; i < 3; i++) {
    total += distances(edges, random(NODES))[random(NODES)];
    total += fewest_hops(edges, random(NODES), random(NODES)).length;
  }
}
console.log(total);
