// Tweens of named fields, with easing functions, timers and events.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const EASE = {
  linear: t => t,
  quad: t => t * t,
  smooth: t => t * t * (3 - 2 * t),
  back: t => t * t * (2.7 * t - 1.7),
  wave: t => 0.5 - Math.cos(t * Math.PI) / 2,
}
const EASES = Object.keys(EASE), listeners = {}
let tweens = []

function on(name, listener) { (listeners[name] ??= []).push(listener) }
function emit(name, detail) { for (const listener of listeners[name] ?? []) listener(detail) }

function tween(target, goals, frames, ease, then) {
  const starts = {}
  for (const key in goals) starts[key] = target[key]
  tweens.push({target, starts, goals, frames, age: 0, ease: EASE[ease], then})
}

function wander(sprite) {
  const goals = random(3) === 0 ? {alpha: random(100) / 100} : {x: random(320), y: random(180)}
  tween(sprite, goals, 10 + random(50), EASES[random(5)], () => {
    emit(sprite.x < 160 ? "left" : "right", sprite)
    wander(sprite)
  })
}

let lefts = 0, height = 0
on("left", () => { lefts++ })
on("left", sprite => { height += Math.floor(sprite.y) })
on("right", sprite => { height -= Math.floor(sprite.y) })
Array.from({length: 500}, () => ({x: 0, y: 0, alpha: 1})).forEach(wander)

for (let frame = 0; frame < 8000; frame++) {
  const running = tweens
  tweens = []
  for (const it of running) {
    const part = it.ease(++it.age / it.frames)
    for (const key in it.goals) {
      const goal = it.goals[key]
      it.target[key] = it.age === it.frames ? goal : it.starts[key] + (goal - it.starts[key]) * part
    }
    if (it.age < it.frames) tweens.push(it)
    else it.then()
  }
}
console.log(lefts, height)
