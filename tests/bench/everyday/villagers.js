// Villagers whose days are scripts, with errands that call other errands and wait for each other.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const store = {wood: 0, bread: 0, x: 20, y: 20}

function* wait(frames) { for (let i = 0; i < frames; i++) yield }
function* waitUntil(test) { while (!test()) yield }
function* walkTo(who, place) {
  while (who.x !== place.x || who.y !== place.y) {
    who.x += Math.sign(place.x - who.x)
    who.y += Math.sign(place.y - who.y)
    yield
  }
}
function* fetchGood(who, good) {
  yield* walkTo(who, {x: random(40), y: random(40)})
  yield* wait(3 + random(6))
  yield* walkTo(who, store)
  store[good]++
}
const JOBS = [
  function* (who) { for (let trip = 0; trip < 3; trip++) yield* fetchGood(who, "wood") },
  function* (who) {
    yield* walkTo(who, store)
    yield* waitUntil(() => store.wood > 0)
    store.wood--
    yield* wait(12)
    store.bread += 2
  },
  function* (who) { yield* fetchGood(who, "bread"); yield* wait(20) },
]
function* newDay(who) { yield* JOBS[random(3)](who) }

const villagers = Array.from({length: 200}, () => ({x: 0, y: 0, days: 0, script: null}))
for (const who of villagers) who.script = newDay(who)
for (let frame = 0; frame < 40000; frame++) {
  for (const who of villagers) {
    if (who.script.next().done) {
      who.days++
      who.script = newDay(who)
    }
  }
}
console.log(store.wood, store.bread, villagers[0].days)
