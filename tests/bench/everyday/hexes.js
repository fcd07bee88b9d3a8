// Armies on a map of hexagons: each finds what it can reach, cheapest first, and takes the best of it.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const SIZE = 30, COSTS = {grass: 1, forest: 2, hill: 3, water: 9}, TERRAINS = Object.keys(COSTS)
const AROUND = [[1, 0], [1, -1], [0, -1], [-1, 0], [-1, 1], [0, 1]]
const hexes = Array.from({length: SIZE * SIZE}, (_, i) => ({q: i % SIZE, r: Math.floor(i / SIZE), terrain: TERRAINS[random(4)], owner: null, worth: random(9)}))

function neighbours(hex) {
  const found = []
  for (const [dq, dr] of AROUND) {
    const q = hex.q + dq, r = hex.r + dr
    if (q >= 0 && r >= 0 && q < SIZE && r < SIZE) found.push(hexes[r * SIZE + q])
  }
  return found
}

function reach(start, points) {
  const spent = new Map(), open = [start]
  spent.set(start, 0)
  while (open.length > 0) {
    let cheapest = 0
    for (let i = 1; i < open.length; i++) if (spent.get(open[i]) < spent.get(open[cheapest])) cheapest = i
    const [hex] = open.splice(cheapest, 1)
    for (const next of neighbours(hex)) {
      const cost = spent.get(hex) + COSTS[next.terrain]
      if (cost > points || spent.has(next)) continue
      spent.set(next, cost)
      open.push(next)
    }
  }
  return spent
}

const armies = Array.from({length: 20}, (_, i) => ({side: i % 2 === 0 ? "red" : "blue", at: hexes[random(SIZE * SIZE)]}))
let taken = 0
for (let turn = 0; turn < 2000; turn++) {
  for (const army of armies) {
    let best = army.at, most = -99
    for (const [hex, cost] of reach(army.at, 7)) {
      const gain = (hex.owner === army.side ? 0 : hex.worth) - cost / 4
      if (gain > most) [best, most] = [hex, gain]
    }
    if (best.owner !== army.side) taken++
    best.owner = army.side
    army.at = turn % 10 === 9 ? hexes[random(SIZE * SIZE)] : best
  }
}
console.log(taken)
