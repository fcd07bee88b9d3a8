// Entities as numbers, with a map for each kind of component, and systems that join them.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
const positions = new Map(), velocities = new Map(), healths = new Map(), poisons = new Map()
let nextId = 0, deaths = 0

function spawn() {
  const id = nextId++
  positions.set(id, {x: random(500), y: random(500)})
  healths.set(id, {hp: 40 + random(60)})
  if (random(3) > 0) velocities.set(id, {x: random(7) / 2, y: random(7) / 2})
}

function move() {
  for (const [id, velocity] of velocities) {
    const at = positions.get(id)
    at.x = (at.x + velocity.x) % 500
    at.y = (at.y + velocity.y) % 500
  }
}

function poison() {
  for (const [id, at] of positions) {
    if (at.x < 50 && !poisons.has(id)) poisons.set(id, {left: 20})
  }
  for (const [id, dose] of poisons) {
    healths.get(id).hp -= 2
    if (--dose.left === 0) poisons.delete(id)
  }
}

function reap() {
  const dead = []
  for (const [id, health] of healths) {
    if (health.hp <= 0) dead.push(id)
  }
  for (const id of dead) {
    for (const store of [positions, velocities, healths, poisons]) store.delete(id)
    deaths++
    spawn()
  }
}

for (let i = 0; i < 2000; i++) spawn()
for (let frame = 0; frame < 8000; frame++) {
  move()
  poison()
  reap()
  if (frame % 4 === 0) velocities.set(nextId - 1 - random(20), {x: 3, y: 1})
  for (const [id] of velocities) {
    if (!positions.has(id)) velocities.delete(id)
  }
}
console.log(deaths, velocities.size)
