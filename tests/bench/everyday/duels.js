// A card duel: decks are shuffled, effects are looked up by name, and a log is kept.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const CARDS = [
  {name: "strike", cost: 1, effects: [{kind: "damage", amount: 6}]},
  {name: "guard", cost: 1, effects: [{kind: "block", amount: 5}]},
  {name: "bash", cost: 2, effects: [{kind: "damage", amount: 8}, {kind: "status", status: "weak", amount: 2}]},
  {name: "venom", cost: 1, effects: [{kind: "status", status: "poison", amount: 3}]},
  {name: "study", cost: 0, effects: [{kind: "draw", amount: 1}]},
]
const EFFECTS = {
  damage(me, foe, effect) {
    const amount = Math.floor(effect.amount * (me.statuses.weak > 0 ? 0.75 : 1)), blocked = Math.min(foe.block, amount)
    foe.block -= blocked
    foe.hp -= amount - blocked
  },
  block(me, foe, effect) { me.block += effect.amount },
  status(me, foe, effect) { foe.statuses[effect.status] += effect.amount },
  draw(me, foe, effect) { draw(me, effect.amount) },
}

function shuffle(cards) {
  for (let i = cards.length - 1; i > 0; i--) {
    const j = random(i + 1);
    [cards[i], cards[j]] = [cards[j], cards[i]]
  }
  return cards
}

function draw(player, count) {
  for (let i = 0; i < count; i++) {
    if (player.deck.length === 0) [player.deck, player.spent] = [shuffle(player.spent), []]
    if (player.deck.length > 0) player.hand.push(player.deck.pop())
  }
}

function makePlayer(name) {
  const deck = shuffle(Array.from({length: 15}, (_, i) => ({...CARDS[i % 5], serial: i})))
  return {name, hp: 60, block: 0, statuses: {weak: 0, poison: 0}, deck, hand: [], spent: []}
}

function takeTurn(me, foe, lines) {
  me.block = 0
  me.hp -= me.statuses.poison
  draw(me, 5)
  let energy = 3
  while (true) {
    const index = me.hand.findIndex(card => card.cost <= energy)
    if (index < 0) break
    const [card] = me.hand.splice(index, 1)
    energy -= card.cost
    for (const effect of card.effects) EFFECTS[effect.kind](me, foe, effect)
    me.spent.push(card)
    lines.push(`${me.name} plays ${card.name} (${foe.hp} left)`)
  }
  me.spent = me.spent.concat(me.hand)
  me.hand = []
  for (const status in me.statuses) me.statuses[status] = Math.max(0, me.statuses[status] - 1)
}

let wins = 0, letters = 0
for (let duel = 0; duel < 25000; duel++) {
  const ann = makePlayer("Ann"), bo = makePlayer("Bo"), lines = []
  while (ann.hp > 0 && bo.hp > 0) {
    takeTurn(ann, bo, lines)
    takeTurn(bo, ann, lines)
  }
  if (ann.hp > bo.hp) wins++
  letters += lines.join("\n").length
}
console.log(wins, letters)
