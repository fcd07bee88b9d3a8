// A puzzle of pushing crates, searched breadth first with each position remembered as a text.
const ROOM = ["#########", "#.......#", "#..#.#..#", "#.......#", "#..#....#", "#.......#", "#########"]
const WIDTH = 9, FLOOR = ROOM.join(""), STEPS = [1, -1, WIDTH, -WIDTH]

function nameOf(position) { return `${position.hero}:${position.crates.map(crate => `${crate}`).join(",")}` }

function after(position, step) {
  const hero = position.hero + step, pushed = position.crates.indexOf(hero)
  if (FLOOR[hero] === "#") return null
  if (pushed < 0) return {hero, crates: position.crates, moves: position.moves + 1}
  if (FLOOR[hero + step] === "#" || position.crates.includes(hero + step)) return null
  const crates = position.crates.slice()
  crates[pushed] += step
  return {hero, crates: crates.sort((a, b) => a - b), moves: position.moves + 1}
}

function explore(crates) {
  const queue = [{hero: 10, crates, moves: 0}], seen = new Map()
  for (const position of queue) {
    for (const step of STEPS) {
      const next = after(position, step)
      if (next === null) continue
      const name = nameOf(next)
      if (seen.has(name)) continue
      seen.set(name, true)
      queue.push(next)
    }
  }
  return queue.length + queue[queue.length - 1].moves
}

let total = 0
for (let round = 0; round < 4; round++) total += explore([20, 29 + round, 42])
console.log(total)
