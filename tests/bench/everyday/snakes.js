// Snakes that grow at the head, shrink at the tail and keep out of each other's way.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const SIZE = 40, TURNS = [[1, 0], [0, 1], [-1, 0], [0, -1]]
function spot() { return {x: random(SIZE), y: random(SIZE)} }
const snakes = Array.from({length: 8}, () => ({body: [spot()], heading: 0, deaths: 0})), apples = Array.from({length: 10}, spot)

function isFree(x, y) {
  if (x < 0 || y < 0 || x >= SIZE || y >= SIZE) return false
  return !snakes.some(snake => snake.body.some(part => part.x === x && part.y === y))
}

function steer(snake) {
  const head = snake.body[0]
  let best = null, least = Infinity
  for (const turn of [0, 1, 3]) {
    const heading = (snake.heading + turn) % 4, [dx, dy] = TURNS[heading], x = head.x + dx, y = head.y + dy
    if (!isFree(x, y)) continue
    const far = apples.reduce((near, apple) => Math.min(near, Math.abs(apple.x - x) + Math.abs(apple.y - y)), Infinity)
    if (far < least) { least = far; best = {x, y, heading} }
  }
  return best
}

for (let tick = 0; tick < 50000; tick++) {
  for (const snake of snakes) {
    const next = steer(snake)
    if (next === null) {
      snake.body = [spot()]
      snake.deaths++
      continue
    }
    snake.heading = next.heading
    snake.body.unshift({x: next.x, y: next.y})
    const eaten = apples.findIndex(apple => apple.x === next.x && apple.y === next.y)
    if (eaten < 0) snake.body.pop()
    else apples[eaten] = spot()
  }
}
console.log(snakes.reduce((sum, snake) => sum + snake.deaths * 100 + snake.body.length, 0))
