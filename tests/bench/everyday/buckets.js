// Balls that find their neighbours through a map of cells, rebuilt in every frame.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const CELL = 16
const balls = Array.from({length: 800}, (_, id) => ({id, at: {x: random(640), y: random(360)}, speed: {x: random(9) / 4 - 1, y: random(9) / 4 - 1}}))

function minus(a, b) { return {x: a.x - b.x, y: a.y - b.y} }
function plus(a, b) { return {x: a.x + b.x, y: a.y + b.y} }
function times(a, k) { return {x: a.x * k, y: a.y * k} }
function dot(a, b) { return a.x * b.x + a.y * b.y }
function key(x, y) { return `${x},${y}` }

let hits = 0
for (let frame = 0; frame < 400; frame++) {
  const cells = new Map()
  for (const ball of balls) {
    ball.at = plus(ball.at, ball.speed)
    if (ball.at.x < 0 || ball.at.x > 640) ball.speed.x *= -1
    if (ball.at.y < 0 || ball.at.y > 360) ball.speed.y *= -1
    const name = key(Math.floor(ball.at.x / CELL), Math.floor(ball.at.y / CELL))
    if (!cells.has(name)) cells.set(name, [])
    cells.get(name).push(ball)
  }
  for (const ball of balls) {
    const column = Math.floor(ball.at.x / CELL), row = Math.floor(ball.at.y / CELL)
    for (let dx = -1; dx <= 1; dx++) {
      for (let dy = -1; dy <= 1; dy++) {
        for (const other of cells.get(key(column + dx, row + dy)) ?? []) {
          if (other.id <= ball.id) continue
          const gap = minus(other.at, ball.at), far = Math.sqrt(dot(gap, gap))
          if (far >= 8 || far === 0) continue
          const normal = times(gap, 1 / far), push = times(normal, dot(minus(ball.speed, other.speed), normal))
          if (dot(push, normal) <= 0) continue
          ball.speed = minus(ball.speed, push)
          other.speed = plus(other.speed, push)
          hits++
        }
      }
    }
  }
}
console.log(hits)
