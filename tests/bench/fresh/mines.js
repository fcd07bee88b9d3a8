// Minefields that are laid, counted and opened by a player who follows the two plain rules.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const WIDTH = 30, HEIGHT = 16

function around(field, x, y) {
  const found = []
  for (let row = Math.max(0, y - 1); row <= Math.min(HEIGHT - 1, y + 1); row++) {
    for (let column = Math.max(0, x - 1); column <= Math.min(WIDTH - 1, x + 1); column++) {
      if (row !== y || column !== x) found.push(field[row][column])
    }
  }
  return found
}

function open(field, cell) {
  if (cell.state !== "shut") return
  cell.state = "open"
  if (cell.count === 0) for (const other of around(field, cell.x, cell.y)) open(field, other)
}

function play() {
  const field = Array.from({length: HEIGHT}, (_, y) => Array.from({length: WIDTH}, (_, x) => ({x, y, isMine: x + y > 3 && random(7) === 0, count: 0, state: "shut"})))
  for (const row of field) for (const cell of row) cell.count = around(field, cell.x, cell.y).filter(other => other.isMine).length
  open(field, field[0][0])
  let flags = 0, hasMoved = true
  while (hasMoved) {
    hasMoved = false
    for (const row of field) {
      for (const cell of row) {
        if (cell.state !== "open" || cell.count === 0) continue
        const near = around(field, cell.x, cell.y), shut = near.filter(other => other.state === "shut")
        if (shut.length === 0) continue
        const flagged = near.filter(other => other.state === "flag").length
        if (flagged === cell.count) shut.forEach(other => open(field, other))
        else if (flagged + shut.length === cell.count) shut.forEach(other => { other.state = "flag"; flags++ })
        else continue
        hasMoved = true
      }
    }
  }
  return flags
}

let total = 0
for (let game = 0; game < 1500; game++) total += play()
console.log(total)
