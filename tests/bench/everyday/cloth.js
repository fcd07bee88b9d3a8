// A cloth of points and links, moved by Verlet's method in a wind that comes from a hash.
const SIZE = 30, points = [], links = []
for (let y = 0; y < SIZE; y++) {
  for (let x = 0; x < SIZE; x++) {
    const point = {x: x * 5, y: y * 5, oldX: x * 5, oldY: y * 5, pinned: y === 0 && x % 5 === 0}
    if (x > 0) links.push({a: points[points.length - 1], b: point, rest: 5})
    if (y > 0) links.push({a: points[points.length - SIZE], b: point, rest: 5})
    points.push(point)
  }
}

let state = 12345
function gust() {
  state ^= state << 13
  state ^= state >>> 17
  state ^= state << 5
  return (state >>> 0) / 4294967296 - 0.5
}

function fall(point) {
  if (point.pinned) return
  const vx = (point.x - point.oldX) * 0.99, vy = (point.y - point.oldY) * 0.99
  point.oldX = point.x
  point.oldY = point.y
  point.x += vx + gust() * 0.1
  point.y += vy + 0.05
}

function pull(link) {
  const {a, b} = link, dx = b.x - a.x, dy = b.y - a.y
  const distance = Math.sqrt(dx * dx + dy * dy), share = (distance - link.rest) / distance / 2
  if (!a.pinned) {
    a.x += dx * share
    a.y += dy * share
  }
  if (!b.pinned) {
    b.x -= dx * share
    b.y -= dy * share
  }
}

for (let frame = 0; frame < 4000; frame++) {
  points.forEach(fall)
  for (let pass = 0; pass < 3; pass++) links.forEach(pull)
}
console.log(Math.floor(points.reduce((sum, point) => sum + point.y, 0)))
