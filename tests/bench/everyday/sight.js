// Field of view in a dungeon, and a map of distances that the monsters follow.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const WIDTH = 64, HEIGHT = 40, WAYS = [{x: 1, y: 0}, {x: -1, y: 0}, {x: 0, y: 1}, {x: 0, y: -1}]
const tiles = Array.from({length: WIDTH * HEIGHT}, (_, i) => {
  const x = i % WIDTH, y = Math.floor(i / WIDTH)
  const isEdge = x === 0 || y === 0 || x === WIDTH - 1 || y === HEIGHT - 1
  return {isWall: isEdge || random(100) < 18, seen: 0, steps: 0}
})
function tile(x, y) { return tiles[y * WIDTH + x] }

function trace(x0, y0, x1, y1, visit) {
  const dx = Math.abs(x1 - x0), dy = -Math.abs(y1 - y0), sx = Math.sign(x1 - x0), sy = Math.sign(y1 - y0)
  let error = dx + dy
  while (visit(x0, y0) && (x0 !== x1 || y0 !== y1)) {
    const twice = 2 * error
    if (twice >= dy) { error += dy; x0 += sx }
    if (twice <= dx) { error += dx; y0 += sy }
  }
}

function look(hero) {
  const see = (x, y) => {
    tile(x, y).seen++
    return !tile(x, y).isWall
  }
  for (let i = -12; i <= 12; i++) {
    for (const edge of [-12, 12]) {
      trace(hero.x, hero.y, hero.x + i, hero.y + edge, see)
      trace(hero.x, hero.y, hero.x + edge, hero.y + i, see)
    }
  }
}

function measure(hero) {
  for (const each of tiles) each.steps = Infinity
  tile(hero.x, hero.y).steps = 0
  const queue = [{x: hero.x, y: hero.y}]
  for (const place of queue) {
    for (const way of WAYS) {
      const x = place.x + way.x, y = place.y + way.y, next = tile(x, y)
      if (next.isWall || next.steps !== Infinity) continue
      next.steps = tile(place.x, place.y).steps + 1
      queue.push({x, y})
    }
  }
}

const hero = {x: 30, y: 20}, monsters = Array.from({length: 40}, () => ({x: 1 + random(WIDTH - 2), y: 1 + random(HEIGHT - 2)}))
tile(hero.x, hero.y).isWall = false
let bites = 0
for (let turn = 0; turn < 5000; turn++) {
  const way = WAYS[random(4)]
  if (!tile(hero.x + way.x, hero.y + way.y).isWall) { hero.x += way.x; hero.y += way.y }
  look(hero)
  measure(hero)
  for (const monster of monsters) {
    const best = WAYS.find(way => tile(monster.x + way.x, monster.y + way.y).steps < tile(monster.x, monster.y).steps)
    if (best) { monster.x += best.x; monster.y += best.y } else bites++
  }
}
console.log(bites, tiles.reduce((sum, each) => sum + each.seen, 0))
