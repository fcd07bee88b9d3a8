// Grids: Conway's Life on rows of cells, with a dead border.
const WIDTH = 160,
  HEIGHT = 90;

function grid() {
  return Array.from({length: HEIGHT + 2}, () => new Array(WIDTH + 2).fill(0));
}

function step(from, to) {
  let alive = 0;
  for (let y = 1; y <= HEIGHT; y++) {
    const above = from[y - 1],
      row = from[y],
      below = from[y + 1],
      out = to[y];
    for (let x = 1; x <= WIDTH; x++) {
      const neighbours =
        above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] + below[x - 1] + below[x] + below[x + 1];
      if (neighbours === 3 || (neighbours === 2 && row[x] === 1)) {
        out[x] = 1;
        alive++;
      } else {
        out[x] = 0;
      }
    }
  }
  return alive;
}

let current = grid(),
  next = grid(),
  seed = 7;
for (let y = 1; y <= HEIGHT; y++) {
  for (let x = 1; x <= WIDTH; x++) {
    seed = (seed * 16807) % 2147483647;
    current[y][x] = seed % 3 === 0 ? 1 : 0;
  }
}
let total = 0;
for (let generation = 0; generation < 2900; generation++) {
  total += step(current, next);
  const spare = current;
  current = next;
  next = spare;
}
console.log(total);
