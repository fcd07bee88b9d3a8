// Many balls in a field of bricks, with prizes that fall and timers that wear off.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const paddle = {x: 140, width: 40}, effects = {wide: 0, slow: 0}
function makeWall() {
  const wall = []
  for (let row = 0; row < 6; row++) {
    for (let column = 0; column < 16; column++) wall.push({x: column * 20, y: 10 + row * 8, w: 19, h: 7, hits: 3 + row})
  }
  return wall
}
function overlaps(ball, box) { return ball.x + 2 > box.x && ball.x - 2 < box.x + box.w && ball.y + 2 > box.y && ball.y - 2 < box.y + box.h }

const balls = Array.from({length: 20}, (_, i) => ({x: 10 + i * 15, y: 120, dx: 1 + i / 16, dy: -1.5}))
let bricks = makeWall(), prizes = [], score = 0
for (let frame = 0; frame < 150000; frame++) {
  const pace = effects.slow > 0 ? 0.5 : 1
  for (const ball of balls) {
    ball.x += ball.dx * pace
    ball.y += ball.dy * pace
    if (ball.x < 0 || ball.x > 320) ball.dx = -ball.dx
    if (ball.y < 0 || ball.y > 180) ball.dy = -ball.dy
    const struck = bricks.findIndex(brick => overlaps(ball, brick))
    if (struck < 0) continue
    ball.dy = -ball.dy
    if (--bricks[struck].hits > 0) continue
    const [brick] = bricks.splice(struck, 1)
    score += 10
    if (random(5) === 0) prizes.push({x: brick.x, y: brick.y, kind: random(2) === 0 ? "wide" : "slow"})
  }
  paddle.x = balls[0].x
  paddle.width = effects.wide > 0 ? 80 : 40
  for (const prize of prizes) if (++prize.y === 170 && Math.abs(prize.x - paddle.x) < paddle.width) effects[prize.kind] = 200
  prizes = prizes.filter(prize => prize.y < 180)
  for (const name in effects) effects[name] = Math.max(0, effects[name] - 1)
  if (bricks.length < 8) bricks = makeWall()
}
console.log(score)
