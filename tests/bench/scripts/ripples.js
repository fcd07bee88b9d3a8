// Flat arrays of doubles: ripples on a pond, and a fractal for the sky.
const WIDTH = 200,
  HEIGHT = 120;
let now = new Array(WIDTH * HEIGHT).fill(0),
  before = new Array(WIDTH * HEIGHT).fill(0);

function spread() {
  for (let y = 1; y < HEIGHT - 1; y++) {
    for (let x = 1; x < WIDTH - 1; x++) {
      const at = y * WIDTH + x;
      before[at] = ((now[at - 1] + now[at + 1] + now[at - WIDTH] + now[at + WIDTH]) / 2 - before[at]) * 0.98;
    }
  }
  const spare = now;
  now = before;
  before = spare;
}

function escape_time(cx, cy) {
  let x = 0,
    y = 0,
    passes = 0;
  while (passes < 100 && x * x + y * y < 4) {
    const next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    passes++;
  }
  return passes;
}

let total = 0;
for (let frame = 0; frame < 1200; frame++) {
  now[(1 + ((frame * 7) % (HEIGHT - 2))) * WIDTH + 1 + ((frame * 31) % (WIDTH - 2))] = 255;
  spread();
}
for (const height of now) total += Math.abs(height);
for (let row = 0; row < 600; row++) {
  for (let column = 0; column < 800; column++) total += escape_time(column / 266 - 2, row / 300 - 1);
}
console.log(Math.floor(total));
