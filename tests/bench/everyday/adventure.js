// A text adventure: commands are split, looked up and answered, and the answers are wrapped.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const SYNONYMS = {get: "take", grab: "take", walk: "go", run: "go", examine: "look"}, NOISE = ["the", "a", "to", "at"]
const THINGS = ["lamp", "rope", "key", "coin", "map", "bread"], WAYS = ["north", "south", "east", "west"]
const rooms = Array.from({length: 40}, (_, i) => ({name: `Room ${i}`, things: [THINGS[i % 6]], exits: {north: (i + 1) % 40, south: (i + 39) % 40, east: random(40)}}))
const player = {room: rooms[0], bag: []}

function move(thing, from, to) {
  const index = from.indexOf(thing)
  if (index < 0) return `There is no ${thing} here.`
  to.push(from.splice(index, 1)[0])
  return `Done. You now carry ${player.bag.length} things.`
}

const VERBS = {
  take: thing => move(thing, player.room.things, player.bag),
  drop: thing => move(thing, player.bag, player.room.things),
  go(way) {
    if (!(way in player.room.exits)) return "You cannot go that way."
    player.room = rooms[player.room.exits[way]]
    return VERBS.look()
  },
  look: () => `${player.room.name.toUpperCase()}. You see ${player.room.things.join(", ")}. Ways lead ${Object.keys(player.room.exits).join(" and ")}.`,
}

function wrap(words, width) {
  const lines = []
  let line = ""
  for (const word of words.split(" ")) {
    if (line.length + word.length >= width) { lines.push(line); line = "" }
    line = line === "" ? word : line + " " + word
  }
  lines.push(line)
  return lines
}

let total = 0
for (let turn = 0; turn < 300000; turn++) {
  const verb = ["Get", "drop", "walk to", "LOOK at", "dance"][random(5)]
  const typed = ` ${verb} the ${verb.startsWith("walk") ? WAYS[random(4)] : THINGS[random(6)]} `
  const words = typed.trim().toLowerCase().split(" ").filter(word => !NOISE.includes(word))
  const action = VERBS[SYNONYMS[words[0]] ?? words[0]]
  total += wrap(action ? action(words[1]) : `I do not know how to ${words[0]}.`, 24).length
}
console.log(total)
