// Behaviour trees that are made of closures, and an event bus between those who run them.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
function allOf(children) { return guard => children.every(child => child(guard)) }
function anyOf(children) { return guard => children.some(child => child(guard)) }
function unless(child) { return guard => !child(guard) }
function below(stat, limit) { return guard => guard.stats[stat] < limit }
function change(stat, by) {
  return guard => {
    guard.stats[stat] += by
    return true
  }
}

const listeners = {}
function on(name, listener) {
  listeners[name] ??= []
  listeners[name].push(listener)
}
function emit(name) {
  return guard => {
    for (const listener of listeners[name] ?? []) listener({name, guard})
    return true
  }
}

const tree = anyOf([
  allOf([below("health", 20), change("health", 35), emit("healed")]),
  allOf([below("food", 10), change("food", 30), change("gold", -3), emit("ate")]),
  allOf([unless(below("gold", 50)), change("gold", -40), emit("shopped")]),
  allOf([guard => random(4) === 0, change("health", -9), change("gold", 6), emit("fought")]),
  change("food", -1),
])

let noise = 0, meals = 0
on("ate", event => { meals++ })
on("fought", event => { noise += event.guard.id % 3 })
on("fought", event => { event.guard.stats.food -= 1 })
on("healed", event => { noise -= 1 })

const guards = Array.from({length: 200}, (_, id) => ({id, stats: {health: 50, food: 30, gold: id % 20}}))
for (let frame = 0; frame < 20000; frame++) {
  for (const guard of guards) tree(guard)
}
console.log(noise, meals)
