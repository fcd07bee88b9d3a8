// Ants that follow scent, which spreads and fades over a grid.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const SIZE = 64, WAYS = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]]
const food = Array.from({length: SIZE * SIZE}, () => random(40) === 0 ? 50 : 0)
let scent = new Array(SIZE * SIZE).fill(0), spare = new Array(SIZE * SIZE).fill(0), stored = 0
const ants = Array.from({length: 300}, () => ({x: 32, y: 32, way: random(8), isLaden: false}))

function modulo(n, divisor) { return (n + divisor) % divisor }
function index(x, y) { return modulo(y, SIZE) * SIZE + modulo(x, SIZE) }
function sniff(ant, turn) {
  const [dx, dy] = WAYS[modulo(ant.way + turn, 8)]
  return scent[index(ant.x + dx, ant.y + dy)] + random(10) / 20
}

function walk(ant) {
  if (ant.isLaden) {
    scent[index(ant.x, ant.y)] += 2
    ant.x += Math.sign(32 - ant.x)
    ant.y += Math.sign(32 - ant.y)
    if (ant.x === 32 && ant.y === 32) { ant.isLaden = false; stored++ }
    return
  }
  const left = sniff(ant, -1), ahead = sniff(ant, 0), right = sniff(ant, 1)
  if (ahead < Math.max(left, right)) ant.way = modulo(ant.way + (left > right ? -1 : 1), 8)
  ant.x = modulo(ant.x + WAYS[ant.way][0], SIZE)
  ant.y = modulo(ant.y + WAYS[ant.way][1], SIZE)
  if (food[index(ant.x, ant.y)] > 0) { food[index(ant.x, ant.y)]--; ant.isLaden = true }
}

for (let tick = 0; tick < 6000; tick++) {
  ants.forEach(walk)
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const beside = scent[index(x - 1, y)] + scent[index(x + 1, y)] + scent[index(x, y - 1)] + scent[index(x, y + 1)]
      spare[index(x, y)] = scent[index(x, y)] * 0.9 + beside * 0.02
    }
  }
  [scent, spare] = [spare, scent]
  food[random(SIZE * SIZE)] += 5
}
console.log(stored)
