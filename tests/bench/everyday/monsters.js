// Ten kinds of monster that inherit from one another, all updated from one list.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
class Entity {
  constructor(x, y) {
    this.x = x
    this.y = y
    this.hp = 20
    this.age = 0
  }
  speed() { return 1 }
  move(dx, dy) {
    this.x = (this.x + dx * this.speed() + 256) % 256
    this.y = (this.y + dy * this.speed() + 256) % 256
  }
  hurt(amount) { this.hp -= amount }
  update(world) {
    this.age++
    this.think(world)
  }
}
class Walker extends Entity { think(world) { this.move(1, 0) } }
class Runner extends Walker { speed() { return 3 } }
class Flyer extends Entity {
  constructor(x, y) {
    super(x, y)
    this.height = 0
  }
  think(world) {
    this.height = (this.height + 1) % 16
    this.move(0, 1)
  }
}
class Bat extends Flyer { speed() { return 2 } }
class Chaser extends Entity { think(world) { this.move(Math.sign(world.hero.x - this.x), Math.sign(world.hero.y - this.y)) } }
class Knight extends Chaser {
  constructor(x, y) {
    super(x, y)
    this.armor = 1
  }
  hurt(amount) { this.hp -= Math.max(0, amount - this.armor) }
}
class Turret extends Entity {
  constructor(x, y) {
    super(x, y)
    this.cooldown = 5
  }
  think(world) {
    if (--this.cooldown > 0) return
    this.cooldown = 5
    world.shots++
  }
}
class Slime extends Entity {
  constructor(x, y) {
    super(x, y)
    this.size = 2
  }
  think(world) { if (this.age % this.size === 0) this.move(-1, 1) }
}
class Ghost extends Flyer {
  constructor(x, y) {
    super(x, y)
    this.fade = 0
  }
  hurt(amount) { if (this.fade++ % 2 === 0) this.hp -= amount }
}
class Healer extends Walker {
  constructor(x, y) {
    super(x, y)
    this.mana = 9
  }
  think(world) {
    if (this.hp < 10 && this.mana-- > 0) this.hp += 2
    super.think(world)
  }
}
const kinds = [Walker, Runner, Flyer, Bat, Chaser, Knight, Turret, Slime, Ghost, Healer]
function spawn() { return new kinds[random(10)](random(256), random(256)) }

const world = {hero: {x: 128, y: 128}, shots: 0}, monsters = Array.from({length: 500}, () => spawn())
let kills = 0
for (let frame = 0; frame < 12000; frame++) {
  world.hero.x = frame % 256
  for (let index = 0; index < monsters.length; index++) {
    const monster = monsters[index]
    monster.update(world)
    if (Math.abs(monster.x - world.hero.x) < 12) monster.hurt(2)
    if (monster.hp <= 0) {
      monsters[index] = spawn()
      kills++
    }
  }
}
console.log(kills, world.shots)
