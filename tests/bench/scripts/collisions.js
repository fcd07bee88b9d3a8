// Hash maps: a spatial hash of moving balls, rebuilt each frame and searched for overlaps.
const CELL = 16;

const balls = Array.from({length: 1500}, (_, i) => ({
  x: (i * 37) % 1000,
  y: (i * 91) % 700,
  vx: (i % 7) - 3,
  vy: (i % 5) - 2,
}));

function key(column, row) {
  return column * 4099 + row;
}

function overlaps() {
  const cells = new Map();
  let found = 0;
  for (const ball of balls) {
    const column = Math.floor(ball.x / CELL),
      row = Math.floor(ball.y / CELL);
    for (let dx = -1; dx <= 1; dx++) {
      for (let dy = -1; dy <= 1; dy++) {
        const near = cells.get(key(column + dx, row + dy));
        if (!near) continue;
        for (const other of near) {
          if (Math.abs(other.x - ball.x) < 8 && Math.abs(other.y - ball.y) < 8) found++;
        }
      }
    }
    const cell = cells.get(key(column, row));
    if (cell) cell.push(ball);
    else cells.set(key(column, row), [ball]);
  }
  return found;
}

let total = 0;
for (let frame = 0; frame < 1500; frame++) {
  for (const ball of balls) {
    ball.x = (ball.x + ball.vx + 1000) % 1000;
    ball.y = (ball.y + ball.vy + 700) % 700;
  }
  total += overlaps();
}
console.log(total);
