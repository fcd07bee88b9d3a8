// Falling sand and water in rows of cells.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const WIDTH = 160, HEIGHT = 90, EMPTY = 0, SAND = 1, WATER = 2, WALL = 3
const grid = Array.from({length: HEIGHT}, (_, y) => Array.from({length: WIDTH}, (_, x) => y % 20 === 19 && x % 40 < 25 ? WALL : EMPTY))

function at(x, y) {
  if (x < 0 || x >= WIDTH || y >= HEIGHT) return WALL
  return grid[y][x]
}

function tryMove(x, y, dx, dy) {
  const here = grid[y][x], there = at(x + dx, y + dy)
  if (there !== EMPTY && !(here === SAND && there === WATER)) return false
  grid[y][x] = there
  grid[y + dy][x + dx] = here
  return true
}

let moves = 0
for (let frame = 0; frame < 4000; frame++) {
  for (let drop = 0; drop < 12; drop++) grid[0][random(WIDTH)] = 1 + random(2)
  for (let drain = 0; drain < 16; drain++) grid[HEIGHT - 1][random(WIDTH)] = EMPTY
  const side = frame % 2 === 0 ? 1 : -1
  for (let y = HEIGHT - 1; y >= 0; y--) {
    for (let x = 0; x < WIDTH; x++) {
      const cell = grid[y][x]
      if (cell === EMPTY || cell === WALL) continue
      if (tryMove(x, y, 0, 1) || tryMove(x, y, side, 1) || tryMove(x, y, -side, 1)) moves++
      else if (cell === WATER && tryMove(x, y, side, 0)) moves++
    }
  }
}
console.log(moves)
