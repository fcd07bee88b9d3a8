// Caves from a cellular automaton in arrays of rows, whose rooms are then flooded.
const WIDTH = 80, HEIGHT = 50
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
function wallsAround(grid, x, y) {
  let count = 0
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      const nx = x + dx, ny = y + dy
      if (nx < 0 || ny < 0 || nx >= WIDTH || ny >= HEIGHT || grid[ny][nx] === "#") count++
    }
  }
  return count
}

function flood(grid, seen, x, y) {
  const stack = [[x, y]]
  let size = 0
  while (stack.length > 0) {
    const [cx, cy] = stack.pop()
    if (cx < 0 || cy < 0 || cx >= WIDTH || cy >= HEIGHT || seen[cy][cx] || grid[cy][cx] === "#") continue
    seen[cy][cx] = true
    size++
    for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) stack.push([cx + dx, cy + dy])
  }
  return size
}

let total = 0
for (let level = 0; level < 400; level++) {
  let grid = Array.from({length: HEIGHT}, () => Array.from({length: WIDTH}, () => random(100) < 45 ? "#" : "."))
  for (let pass = 0; pass < 4; pass++) {
    const before = grid
    grid = before.map((row, y) => row.map((cell, x) => wallsAround(before, x, y) >= 5 ? "#" : "."))
  }
  const seen = Array.from({length: HEIGHT}, () => new Array(WIDTH).fill(false))
  let largest = 0
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 0; x < WIDTH; x++) largest = Math.max(largest, flood(grid, seen, x, y))
  }
  total += largest
}
console.log(total)
