// Deals and ranks poker hands, with slices, sorts and small tables.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
const deck = []
for (const suit of ["clubs", "diamonds", "hearts", "spades"]) {
  for (let rank = 2; rank <= 14; rank++) deck.push({suit, rank})
}

function shuffle(cards) {
  for (let i = cards.length - 1; i > 0; i--) {
    const j = random(i + 1);
    [cards[i], cards[j]] = [cards[j], cards[i]]
  }
}

function nameOf(hand) {
  const ranks = hand.map(card => card.rank).sort((a, b) => a - b), counts = new Array(15).fill(0)
  for (const rank of ranks) counts[rank]++
  const groups = counts.filter(count => count > 0).sort((a, b) => b - a)
  const isFlush = hand.every(card => card.suit === hand[0].suit)
  const isStraight = groups.length === 5 && ranks[4] - ranks[0] === 4
  if (isFlush) return isStraight ? "straight flush" : "flush"
  if (isStraight) return "straight"
  if (groups[0] === 4) return "four"
  if (groups[0] === 3) return groups[1] === 2 ? "full house" : "three"
  if (groups[0] === 2) return groups[1] === 2 ? "two pairs" : "pair"
  return "nothing"
}

const tally = {}
for (let round = 0; round < 60000; round++) {
  shuffle(deck)
  for (let seat = 0; seat < 8; seat++) {
    const name = nameOf(deck.slice(seat * 5, seat * 5 + 5))
    tally[name] = (tally[name] ?? 0) + 1
  }
}
console.log(tally.pair, tally.flush, tally["full house"])
