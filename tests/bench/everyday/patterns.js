// Attack patterns as coroutines that do some work between their yields, and a generator that feeds a loop.
function* spiral(boss) {
  while (true) {
    for (let step = 0; step < 30; step++) {
      boss.x += (boss.target - boss.x) * 0.1
      boss.angle = (boss.angle + 7) % 360
      if (step % 5 === 0) boss.shots++
      yield
    }
    boss.target = (boss.target * 7 + 13) % 300
    for (let rest = 0; rest < 10; rest++) yield
  }
}

function* cells(width, height) {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) yield {x, y}
  }
}

const bosses = Array.from({length: 200}, (_, i) => ({x: 0, target: i, angle: 0, shots: 0})), scripts = bosses.map(spiral)
let total = 0
for (let frame = 0; frame < 25000; frame++) {
  for (const script of scripts) script.next()
  for (const cell of cells(16, 12)) total += cell.x ^ cell.y
}
console.log(total, bosses.reduce((sum, boss) => sum + boss.shots + Math.floor(boss.x), 0))
