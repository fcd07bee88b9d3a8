// A shooter with many kinds of entity in one list, each with fields and an update of its own.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const entities = [], player = {x: 160, y: 170, score: 0}
class Entity {
  constructor(x, y, vx, vy, size) { this.x = x; this.y = y; this.vx = vx; this.vy = vy; this.size = size; this.age = 0; this.isDead = false }
  update() { this.move() }
  move() {
    this.x += this.vx
    this.y += this.vy
    this.age++
    if (this.y < -10 || this.y > 190 || this.x < -10 || this.x > 330) this.isDead = true
  }
  touches(other) { return Math.abs(this.x - other.x) < this.size + other.size && Math.abs(this.y - other.y) < this.size + other.size }
}

class Spark extends Entity {
  constructor(x, y, vx, vy, life) { super(x, y, vx, vy, 4); this.life = life }
  update() { this.vy += 0.05; this.move(); if (this.age > this.life) this.isDead = true }
}
class Coin extends Entity {}
class Pellet extends Entity {}
class Enemy extends Entity {
  constructor(x, vy, hp = 2) { super(x, 0, 0, vy, 4); this.isEnemy = true; this.hp = hp }
  hit() {
    if (--this.hp > 0) return
    this.isDead = true
    player.score += 10
    for (let i = 0; i < 8; i++) entities.push(new Spark(this.x, this.y, random(9) / 4 - 1, random(9) / 4 - 1, 10 + i))
    if (random(4) === 0) entities.push(new Coin(this.x, this.y, 0, 1.5, 4))
  }
}
class Diver extends Enemy { update() { this.vx = Math.max(-1, Math.min(1, (player.x - this.x) / 50)); this.move() } }
class Weaver extends Enemy { update() { this.vx = this.age % 60 < 30 ? 1 : -1; this.move() } }
class Gunner extends Enemy {
  constructor(x, vy) { super(x, vy, 4) }
  update() {
    this.move()
    if (this.age % 30 !== 0) return
    const dx = player.x - this.x, dy = player.y - this.y, far = Math.sqrt(dx * dx + dy * dy) + 1
    entities.push(new Pellet(this.x, this.y, dx / far * 2, dy / far * 2, 1))
  }
}
class Shot extends Entity {
  update() {
    this.move()
    const victim = entities.find(other => other.isEnemy && !other.isDead && this.touches(other))
    if (victim) { victim.hit(); this.isDead = true }
  }
}

for (let frame = 0; frame < 30000; frame++) {
  player.x = 20 + frame % 280
  if (frame % 3 === 0) entities.push(new [Diver, Weaver, Gunner][random(3)](random(320), 0.5 + random(3) / 2))
  if (frame % 4 === 0) entities.push(new Shot(player.x, player.y, random(5) - 2, -4, 1))
  for (const entity of entities) entity.update()
  for (let i = entities.length - 1; i >= 0; i--) if (entities[i].isDead) entities.splice(i, 1)
}
console.log(player.score, entities.length)
