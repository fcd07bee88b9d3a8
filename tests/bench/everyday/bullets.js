// A bullet hell: rings of shots are spawned, moved, tested against shields and filtered out.
const shields = Array.from({length: 6}, (_, i) => ({x: 40 + i * 50, y: 200, radius: 12, hits: 0}))
let bullets = []

function ring(x, y, count, phase) {
  for (let i = 0; i < count; i++) {
    const angle = phase + i * 6.283185307179586 / count
    bullets.push({at: {x, y}, velocity: {x: Math.cos(angle) * 1.5, y: Math.sin(angle) * 1.5}, life: 150, dead: false})
  }
}
function add(a, b) { return {x: a.x + b.x, y: a.y + b.y} }
function touches(shield, at) { return (shield.x - at.x) ** 2 + (shield.y - at.y) ** 2 < shield.radius ** 2 }

for (let frame = 0; frame < 4000; frame++) {
  ring(160, 60 + frame % 40, 24, frame * 0.1)
  for (const bullet of bullets) {
    bullet.at = add(bullet.at, bullet.velocity)
    bullet.life--
    const shield = shields.find(shield => touches(shield, bullet.at))
    if (shield) shield.hits++
    bullet.dead = shield !== undefined || bullet.life <= 0
  }
  bullets = bullets.filter(bullet => !bullet.dead)
}
console.log(bullets.length, shields.reduce((sum, shield) => sum + shield.hits, 0))
