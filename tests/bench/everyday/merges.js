// A sliding puzzle of doubling tiles, played by looking three moves ahead.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

function slide(row) {
  const tiles = row.filter(tile => tile !== 0), result = []
  for (let i = 0; i < tiles.length; i++) {
    if (tiles[i] === tiles[i + 1]) result.push(tiles[i++] * 2)
    else result.push(tiles[i])
  }
  while (result.length < 4) result.push(0)
  return result
}
function turn(board) { return board.map((_, y) => board.map((_, x) => board[3 - x][y])) }
function isSame(a, b) { return a.every((row, y) => row.every((tile, x) => tile === b[y][x])) }

function moves(board) {
  const found = []
  for (let i = 0; i < 4; i++) {
    const slid = board.map(slide)
    if (!isSame(slid, board)) found.push(slid)
    board = turn(board)
  }
  return found
}

function worth(board, depth) {
  if (depth === 0) return board.reduce((sum, row) => sum + row.filter(tile => tile === 0).length, 0)
  let best = -1
  for (const next of moves(board)) best = Math.max(best, worth(next, depth - 1))
  return best
}

function addTile(board) {
  const free = []
  board.forEach((row, y) => row.forEach((tile, x) => { if (tile === 0) free.push([x, y]) }))
  const [x, y] = free[random(free.length)]
  board[y][x] = 2
  return board
}

function newBoard() { return addTile(Array.from({length: 4}, () => [0, 0, 0, 0])) }
let board = newBoard(), games = 0
for (let step = 0; step < 12000; step++) {
  let best = null, most = -2
  for (const next of moves(board)) {
    const value = worth(next, 2)
    if (value > most) [best, most] = [next, value]
  }
  if (best === null) games++
  board = best === null ? newBoard() : addTile(best)
}
console.log(games, board[0].join(" "))
