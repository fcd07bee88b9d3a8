// A game whose state is never changed, but copied with each action. Actions that break the rules disrupt.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
function spend(player, gold) {
  if (player.gold < gold) throw {reason: "poor", short: gold - player.gold}
  return {...player, gold: player.gold - gold}
}

const rules = {
  work: (player, action) => ({...player, gold: player.gold + action.amount}),
  walk: (player, action) => ({...player, at: {x: (player.at.x + action.amount) % 20, y: player.at.y}}),
  heal: (player, action) => ({...spend(player, 9), hp: Math.min(30, player.hp + action.amount)}),
  fight: (player, action) => ({...player, hp: Math.max(1, player.hp - action.amount), score: player.score + 1}),
}
const names = Object.keys(rules)

function play(state, action) {
  const players = state.players.map((player, seat) => seat === action.seat ? rules[action.type](player, action) : player)
  return {...state, players, turn: state.turn + 1}
}

let state = {turn: 0, players: [0, 1, 2, 3].map(seat => ({name: `player ${seat}`, hp: 30, gold: 0, score: 0, at: {x: 0, y: seat}}))}
let refused = 0
for (let i = 0; i < 2000000; i++) {
  try {
    state = play(state, {type: names[random(4)], seat: random(4), amount: random(10)})
  } catch (mistake) {
    refused += mistake.short
  }
}
console.log(state.turn, state.players[0].score, refused)
