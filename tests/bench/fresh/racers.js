// Cars that steer for the next gate of a track, skid, and are ranked in every frame.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const gates = Array.from({length: 24}, (_, i) => ({x: 300 * Math.cos(i * Math.PI / 12) + random(60), y: 200 * Math.sin(i * Math.PI / 12) + random(60)}))

class Car {
  constructor(i) {
    this.x = 300; this.y = -i * 4; this.vx = 0; this.vy = 0; this.nose = {x: 0, y: 1}; this.power = 0.2 + i / 200
    this.lock = 0.06 + random(5) / 100; this.passed = 0; this.gap = 0; this.marks = []; this.led = 0
  }
  steer() {
    const gate = gates[this.passed % 24], dx = gate.x - this.x, dy = gate.y - this.y
    this.gap = Math.sqrt(dx * dx + dy * dy)
    if (this.gap < 25) this.passed++
    const side = (this.nose.x * dy - this.nose.y * dx) / this.gap, turn = Math.max(-this.lock, Math.min(this.lock, side))
    const x = this.nose.x - this.nose.y * turn, y = this.nose.y + this.nose.x * turn, size = Math.sqrt(x * x + y * y)
    this.nose = {x: x / size, y: y / size}
  }
  drive() {
    this.vx = this.vx * 0.92 + this.nose.x * this.power
    this.vy = this.vy * 0.92 + this.nose.y * this.power
    this.x += this.vx
    this.y += this.vy
    if (Math.abs(this.nose.x * this.vy - this.nose.y * this.vx) > 0.8) this.marks.push({x: this.x, y: this.y})
    if (this.marks.length > 40) this.marks = this.marks.slice(20)
  }
}
const cars = Array.from({length: 24}, (_, i) => new Car(i))
for (let frame = 0; frame < 200000; frame++) {
  for (const car of cars) {
    car.steer()
    car.drive()
  }
  cars.reduce((a, b) => b.passed > a.passed || b.passed === a.passed && b.gap < a.gap ? b : a).led++
}
console.log(Math.round(cars.reduce((sum, car) => sum + car.passed, 0) / 1000), cars.reduce((sum, car) => sum + car.led, 0))
