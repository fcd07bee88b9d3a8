// A factory: belts carry items to machines, which craft by recipes and now and then jam.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const RECIPES = {
  plate: {needs: {ore: 1}, time: 3},
  gear: {needs: {plate: 2}, time: 4},
  motor: {needs: {gear: 1, plate: 1}, time: 6},
}

function makeBelt(to) {
  const items = []
  return {
    accept(item) {
      if (items.length > 0 && items[items.length - 1].place < 1) return false
      items.push({item, place: 0})
      return true
    },
    tick() {
      let limit = 8
      for (const carried of items) {
        carried.place = Math.min(carried.place + 0.5, limit)
        limit = carried.place - 1
      }
      if (items.length > 0 && items[0].place === 8 && to.accept(items[0].item)) items.shift()
    },
  }
}

class Machine {
  constructor(product, out) { this.product = product; this.stock = {}; this.progress = 0; this.out = out }
  accept(item) {
    if ((this.stock[item] ?? 0) >= 4) return false
    this.stock[item] = (this.stock[item] ?? 0) + 1
    return true
  }
  tick() {
    const recipe = RECIPES[this.product]
    if (this.progress === 0) {
      if (!Object.keys(recipe.needs).every(item => (this.stock[item] ?? 0) >= recipe.needs[item])) return
      for (const item in recipe.needs) this.stock[item] -= recipe.needs[item]
    }
    if (++this.progress < recipe.time) return
    if (random(50) === 0) throw "jammed"
    if (this.out.accept(this.product)) this.progress = 0
  }
}

const parts = [], mines = [], chest = {count: 0, accept(item) { this.count++; return true }}
function add(part) {
  parts.push(part)
  return part
}
function machine(product, to) { return add(new Machine(product, add(makeBelt(to)))) }
for (let line = 0; line < 30; line++) {
  const motors = machine("motor", chest), gears = machine("gear", motors)
  for (const to of [motors, gears, gears]) mines.push(add(makeBelt(machine("plate", to))))
}

let jams = 0
for (let tick = 0; tick < 15000; tick++) {
  for (const mine of mines) mine.accept("ore")
  for (const part of parts) {
    try { part.tick() } catch (reason) { jams++ }
  }
}
console.log(chest.count, jams)
