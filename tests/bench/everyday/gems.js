// Match three: swap, find runs, let the gems fall, and score the chains.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const SIZE = 8, COLOURS = ["red", "green", "blue", "gold", "pink"]
function newGem() { return {colour: COLOURS[random(5)], isMatched: false} }
const board = Array.from({length: SIZE}, () => Array.from({length: SIZE}, newGem))

function findRuns() {
  const runs = []
  for (const [dx, dy] of [[1, 0], [0, 1]]) {
    for (let x = 0; x < SIZE - 2 * dx; x++) {
      for (let y = 0; y < SIZE - 2 * dy; y++) {
        const colour = board[x][y].colour
        if (board[x + dx][y + dy].colour === colour && board[x + 2 * dx][y + 2 * dy].colour === colour) {
          runs.push([board[x][y], board[x + dx][y + dy], board[x + 2 * dx][y + 2 * dy]])
        }
      }
    }
  }
  return runs
}

function settle() {
  for (let x = 0; x < SIZE; x++) {
    const kept = board[x].filter(gem => !gem.isMatched)
    while (kept.length < SIZE) kept.push(newGem())
    board[x] = kept
  }
}

function swap(x, y) { [board[x][y], board[x + 1][y]] = [board[x + 1][y], board[x][y]] }

const scores = {}
for (const colour of COLOURS) scores[colour] = 0
for (let turn = 0; turn < 200000; turn++) {
  const x = random(SIZE - 1), y = random(SIZE)
  swap(x, y)
  let runs = findRuns(), chain = 1
  if (runs.length === 0 && turn % 16 !== 0) swap(x, y)
  while (runs.length > 0) {
    for (const run of runs) {
      scores[run[0].colour] += chain
      for (const gem of run) gem.isMatched = true
    }
    settle()
    runs = findRuns()
    chain++
  }
}
console.log(COLOURS.map(colour => `${scores[colour]}`).join(" "))
