// Fields that hold fractions: five bodies pull on each other.
const ROUNDS = 3400000;

class Body {
  constructor(x, y, z, vx, vy, vz, mass) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.vx = vx;
    this.vy = vy;
    this.vz = vz;
    this.mass = mass;
  }
  pull(dx, dy, dz, strength) {
    this.vx += dx * strength;
    this.vy += dy * strength;
    this.vz += dz * strength;
  }
  move(dt) {
    this.x += this.vx * dt;
    this.y += this.vy * dt;
    this.z += this.vz * dt;
  }
  energy() {
    return 0.5 * this.mass * (this.vx * this.vx + this.vy * this.vy + this.vz * this.vz);
  }
}

class System {
  constructor(bodies) {
    this.bodies = bodies;
  }
  advance(dt) {
    const bodies = this.bodies;
    for (let i = 0; i < bodies.length; i++) {
      const a = bodies[i];
      for (let j = i + 1; j < bodies.length; j++) {
        const b = bodies[j];
        const dx = a.x - b.x,
          dy = a.y - b.y,
          dz = a.z - b.z;
        const square = dx * dx + dy * dy + dz * dz;
        const strength = dt / (square * Math.sqrt(square));
        a.pull(dx, dy, dz, -b.mass * strength);
        b.pull(dx, dy, dz, a.mass * strength);
      }
    }
    for (const body of bodies) body.move(dt);
  }
  energy() {
    return this.bodies.reduce((sum, body) => sum + body.energy(), 0);
  }
}

const system = new System([
  new Body(0, 0, 0, 0, 0, 0, 40),
  new Body(5, 0, 0.1, 0, 2.8, 0.02, 0.04),
  new Body(0, 9.5, -0.4, -2.05, 0, 0.01, 0.011),
  new Body(-19, 0, 0.2, 0, -1.45, -0.01, 0.002),
  new Body(0, -30, 0.3, 1.15, 0, 0.03, 0.002),
]);
for (let round = 0; round < ROUNDS; round++) system.advance(0.01);
console.log(Math.floor(system.energy() * 1e9));
