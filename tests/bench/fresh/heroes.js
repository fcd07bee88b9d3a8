// Heroes whose stats are worked out from gear and spells each time that they are asked for.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const STATS = ["might", "guard", "haste"]
function makeBonus() { return {stat: STATS[random(3)], adds: random(5), scales: random(3) === 0 ? 1.1 : 1} }
function makeHero() {
  const gear = {hand: {bonuses: [makeBonus(), makeBonus()]}, head: {bonuses: [makeBonus()]}, ring: null}
  return {hp: 200, base: {might: 10, guard: 4, haste: 5}, gear, spells: [], charge: 0, wins: 0}
}

function stat(hero, name) {
  let adds = 0, scales = 1
  const take = bonus => {
    if (bonus.stat !== name) return
    adds += bonus.adds
    scales *= bonus.scales
  }
  for (const slot in hero.gear) if (hero.gear[slot]) hero.gear[slot].bonuses.forEach(take)
  for (const spell of hero.spells) take(spell.bonus)
  return Math.floor((hero.base[name] + adds) * scales)
}

const MOVES = [
  (hero, foe) => { foe.hp -= Math.max(1, stat(hero, "might") - stat(foe, "guard")) },
  (hero, foe) => { hero.spells.push({bonus: makeBonus(), left: 30}) },
  (hero, foe) => { foe.spells.push({bonus: {...makeBonus(), adds: -2}, left: 20}) },
  (hero, foe) => { foe.hp -= stat(hero, "might") >> 1; hero.hp = Math.min(200, hero.hp + 2) },
]

const heroes = Array.from({length: 40}, makeHero)
for (let tick = 0; tick < 60000; tick++) {
  for (let i = 0; i < heroes.length; i++) {
    const hero = heroes[i]
    for (const spell of hero.spells) spell.left--
    if (hero.spells.some(spell => spell.left === 0)) hero.spells = hero.spells.filter(spell => spell.left > 0)
    hero.charge += Math.max(1, stat(hero, "haste"))
    if (hero.charge < 20) continue
    hero.charge -= 20
    const foe = heroes[i ^ 1]
    MOVES[random(4)](hero, foe)
    if (foe.hp > 0) continue
    hero.wins++
    hero.gear.ring = foe.gear.head
    heroes[i ^ 1] = makeHero()
  }
}
console.log(heroes.reduce((sum, hero) => sum + hero.wins + hero.hp, 0))
