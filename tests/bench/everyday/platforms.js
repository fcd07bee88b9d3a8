// Runners and jumpers that collide with a level drawn in text.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const LEVEL = [
  "########################################",
  "#......................................#",
  "#....o.........####..........o.........#",
  "#...####..................######.......#",
  "#...........o.......o..................#",
  "#.........#####...#####..........###...#",
  "#..###.......................o.........#",
  "#..............^^..........####........#",
  "########################################",
]
const TILE = 8

function tileAt(x, y) { return LEVEL[Math.floor(y / TILE)][Math.floor(x / TILE)] }
function isBlocked(x, y, w, h) {
  return tileAt(x, y) === "#" || tileAt(x + w, y) === "#" || tileAt(x, y + h) === "#" || tileAt(x + w, y + h) === "#"
}

class Body {
  constructor(x, vx) {
    this.w = 5; this.h = 6; this.x = x; this.y = 9; this.vx = vx; this.vy = 0
    this.grounded = false; this.score = 0; this.state = "fine"
  }
  move() {
    this.vy = Math.min(this.vy + 0.25, 4)
    if (isBlocked(this.x + this.vx, this.y, this.w, this.h)) this.onWall()
    else this.x += this.vx
    this.grounded = false
    if (isBlocked(this.x, this.y + this.vy, this.w, this.h)) {
      this.grounded = this.vy > 0
      this.vy = 0
    } else this.y += this.vy
    const tile = tileAt(this.x + 2, this.y + 3)
    if (tile === "o") this.score++
    else if (tile === "^") this.state = "hurt"
  }
  onWall() { this.vx = -this.vx }
}
class Runner extends Body { think() { if (this.grounded && random(40) === 0) this.vy = -3.5 } }
class Jumper extends Body {
  think() {
    if (this.state === "hurt") { this.state = "fine"; this.vy = -4 }
    else if (this.grounded) this.vy = -2 - random(20) / 10
  }
  onWall() { this.vx = -this.vx; this.vy = -1 }
}

const bodies = Array.from({length: 300}, (_, i) => new (i % 3 === 0 ? Jumper : Runner)(10 + random(280), (1 + random(15)) / 10))
for (let frame = 0; frame < 15000; frame++) {
  for (const body of bodies) {
    body.think()
    body.move()
  }
}
console.log(bodies.reduce((sum, body) => sum + body.score + Math.floor(body.x), 0))
