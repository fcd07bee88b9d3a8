// Traders who post offers, which are sorted and matched while prices follow the trades.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const GOODS = ["grain", "iron", "cloth", "fish"]
const prices = Object.fromEntries(GOODS.map(good => [good, 10]))
const traders = Array.from({length: 120}, (_, i) => ({makes: GOODS[i % 4], gold: 100, stock: Object.fromEntries(GOODS.map(good => [good, 2]))}))

function offersFor(good) {
  const bids = [], asks = []
  for (const trader of traders) {
    const price = prices[good] * (80 + random(41)) / 100
    if (trader.stock[good] > 3) asks.push({trader, price, count: trader.stock[good] - 3})
    else if (trader.stock[good] < 2 && trader.gold > price) bids.push({trader, price, count: 1})
  }
  return {bids: bids.sort((a, b) => b.price - a.price), asks: asks.sort((a, b) => a.price - b.price)}
}

let trades = 0
for (let day = 0; day < 12000; day++) {
  for (const trader of traders) {
    trader.stock[trader.makes]++
    const eaten = GOODS[random(4)]
    if (trader.stock[eaten] > 0) trader.stock[eaten]--
  }
  for (const good of GOODS) {
    const {bids, asks} = offersFor(good)
    let nextAsk = 0, paid = 0, sold = 0
    for (const bid of bids) {
      const ask = asks[nextAsk]
      if (ask === undefined || ask.price > bid.price) break
      const price = (ask.price + bid.price) / 2
      bid.trader.gold -= price
      ask.trader.gold += price
      bid.trader.stock[good]++
      ask.trader.stock[good]--
      if (--ask.count === 0) nextAsk++
      paid += price
      sold++
    }
    if (sold > 0) prices[good] = Math.max(2, Math.min(50, paid / sold))
    trades += sold
  }
}
console.log(trades)
