// Float maths on a grid: one ray for each column of a first-person view.
const SIZE = 32,
  COLUMNS = 320;

const walls = Array.from({length: SIZE}, (_, y) =>
  Array.from(
    {length: SIZE},
    (_, x) => x === 0 || y === 0 || x === SIZE - 1 || y === SIZE - 1 || (x * 7 + y * 13) % 29 === 0,
  ),
);

function cast(x, y, dx, dy) {
  let column = Math.floor(x),
    row = Math.floor(y);
  const across = Math.abs(1 / dx),
    down = Math.abs(1 / dy);
  const step_x = dx < 0 ? -1 : 1,
    step_y = dy < 0 ? -1 : 1;
  let next_x = (dx < 0 ? x - column : column + 1 - x) * across;
  let next_y = (dy < 0 ? y - row : row + 1 - y) * down;
  while (true) {
    const distance = Math.min(next_x, next_y);
    if (next_x < next_y) {
      next_x += across;
      column += step_x;
    } else {
      next_y += down;
      row += step_y;
    }
    if (walls[row][column]) return distance;
  }
}

let total = 0;
for (let frame = 0; frame < 8800; frame++) {
  const x = 14.3 + (frame % 50) / 20,
    y = 15.6;
  for (let column = 0; column < COLUMNS; column++) {
    const angle = frame * 0.013 + column / COLUMNS + 0.001;
    total += Math.floor(Math.min(180 / cast(x, y, Math.cos(angle), Math.sin(angle)), 180));
  }
}
console.log(total);
