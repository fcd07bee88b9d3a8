// Tower defence: creeps follow a road, towers pick the nearest, and the dead are filtered out.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const road = [{x: 0, y: 20}, {x: 200, y: 20}, {x: 200, y: 120}, {x: 40, y: 120}, {x: 40, y: 170}, {x: 320, y: 170}]
const towers = Array.from({length: 30}, (_, i) => ({x: random(320), y: random(180), range: 30 + random(30), wait: 0, rate: 8 + i % 9}))
let creeps = [], shots = [], gold = 0, lives = 0

function distance(a, b) {
  const dx = a.x - b.x, dy = a.y - b.y
  return Math.sqrt(dx * dx + dy * dy)
}

function stepToward(mover, target, speed) {
  const gap = distance(mover, target)
  if (gap <= speed) return true
  mover.x += (target.x - mover.x) / gap * speed
  mover.y += (target.y - mover.y) / gap * speed
  return false
}

for (let frame = 0; frame < 40000; frame++) {
  if (frame % 4 === 0) creeps.push({x: 0, y: 20, leg: 1, hp: 20 + random(60), speed: 0.8 + random(10) / 10})
  for (const creep of creeps) {
    if (stepToward(creep, road[creep.leg], creep.speed) && ++creep.leg === road.length) {
      creep.hp = 0
      lives++
    }
  }
  for (const tower of towers) {
    if (tower.wait-- > 0) continue
    const near = creeps.filter(creep => distance(tower, creep) < tower.range)
    if (near.length === 0) continue
    const target = near.reduce((a, b) => distance(tower, a) < distance(tower, b) ? a : b)
    shots.push({x: tower.x, y: tower.y, target, done: false})
    tower.wait = tower.rate
  }
  for (const shot of shots) {
    if (stepToward(shot, shot.target, 4)) {
      shot.target.hp -= 7
      shot.done = true
    }
  }
  shots = shots.filter(shot => !shot.done)
  gold += creeps.filter(creep => creep.hp <= 0).length
  creeps = creeps.filter(creep => creep.hp > 0)
}
console.log(gold, lives, creeps.length)
