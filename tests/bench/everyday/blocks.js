// A player of falling blocks that tries every turn and column on a copy of the board.
const WIDTH = 10, HEIGHT = 20
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
const PIECES = [[[1, 1, 1, 1]], [[1, 1], [1, 1]], [[0, 1, 0], [1, 1, 1]], [[1, 0, 0], [1, 1, 1]], [[1, 1, 0], [0, 1, 1]]]

function turned(piece) { return piece[0].map((_, x) => piece.map(row => row[x]).reverse()) }
function emptyBoard() { return Array.from({length: HEIGHT}, () => new Array(WIDTH).fill(0)) }

function fits(board, piece, left, top) {
  for (let y = 0; y < piece.length; y++) {
    for (let x = 0; x < piece[y].length; x++) {
      if (piece[y][x] && (top + y >= HEIGHT || board[top + y][left + x])) return false
    }
  }
  return true
}

function drop(board, piece, left) {
  let top = 0
  while (fits(board, piece, left, top + 1)) top++
  const copy = board.map(row => row.slice())
  piece.forEach((row, y) => row.forEach((cell, x) => { if (cell) copy[top + y][left + x] = 1 }))
  const kept = copy.filter(row => row.some(cell => cell === 0)), cleared = HEIGHT - kept.length
  while (kept.length < HEIGHT) kept.unshift(new Array(WIDTH).fill(0))
  return {board: kept, cleared}
}

function badness(board) {
  let total = 0
  for (let x = 0; x < WIDTH; x++) {
    let isCovered = false
    for (let y = 0; y < HEIGHT; y++) {
      if (board[y][x]) {
        total += HEIGHT - y
        isCovered = true
      } else if (isCovered) total += 15
    }
  }
  return total
}

let board = emptyBoard(), lines = 0
for (let turn = 0; turn < 12000; turn++) {
  let piece = PIECES[random(5)], best = null, least = 1e9
  for (let quarter = 0; quarter < 4; quarter++) {
    for (let left = 0; left + piece[0].length <= WIDTH; left++) {
      const outcome = drop(board, piece, left), cost = badness(outcome.board)
      if (cost < least) [best, least] = [outcome, cost]
    }
    piece = turned(piece)
  }
  lines += best.cleared
  board = best.board[4].some(cell => cell === 1) ? emptyBoard() : best.board
}
console.log(lines)
