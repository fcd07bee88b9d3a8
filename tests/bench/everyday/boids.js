// A flock whose neighbours are found through a grid that is keyed by texts, and built again each frame.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
const boids = Array.from({length: 400}, () => ({x: random(640), y: random(480), vx: random(5) - 2, vy: random(5) - 2}))
function keyOf(column, row) { return `${column},${row}` }
const clamp = (n, low, high) => Math.max(low, Math.min(high, n))

for (let frame = 0; frame < 700; frame++) {
  const grid = {}
  for (const boid of boids) {
    const key = keyOf(Math.floor(boid.x / 40), Math.floor(boid.y / 40))
    if (!grid[key]) grid[key] = []
    grid[key].push(boid)
  }
  for (const boid of boids) {
    const column = Math.floor(boid.x / 40), row = Math.floor(boid.y / 40)
    let pushX = 0, pushY = 0
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        for (const other of grid[keyOf(column + dx, row + dy)] ?? []) {
          if (other === boid) continue
          const distance = Math.sqrt((boid.x - other.x) ** 2 + (boid.y - other.y) ** 2) + 1
          pushX += (boid.x - other.x) / distance
          pushY += (boid.y - other.y) / distance
        }
      }
    }
    boid.vx = clamp(boid.vx + pushX * 0.05, -3, 3)
    boid.vy = clamp(boid.vy + pushY * 0.05, -3, 3)
    boid.x = (boid.x + boid.vx + 640) % 640
    boid.y = (boid.y + boid.vy + 480) % 480
  }
}
console.log(Math.floor(boids.reduce((sum, boid) => sum + boid.x, 0)))
