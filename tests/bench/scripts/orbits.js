// Float maths: every planet pulls on every other.
const planets = Array.from({length: 24}, (_, i) => ({
  x: i * 13.5,
  y: ((i * i) % 17) * 9.5,
  vx: (i % 3) * 0.1,
  vy: (i % 5) * -0.1,
  mass: 1.5 + (i % 4),
}));

function advance(dt) {
  const count = planets.length;
  for (let i = 0; i < count; i++) {
    const a = planets[i];
    for (let j = i + 1; j < count; j++) {
      const b = planets[j];
      const dx = b.x - a.x,
        dy = b.y - a.y;
      const squared = dx * dx + dy * dy + 4;
      const pull = dt / (squared * Math.sqrt(squared));
      a.vx += dx * b.mass * pull;
      a.vy += dy * b.mass * pull;
      b.vx -= dx * a.mass * pull;
      b.vy -= dy * a.mass * pull;
    }
  }
  for (const planet of planets) {
    planet.x += planet.vx * dt;
    planet.y += planet.vy * dt;
  }
}

for (let step = 0; step < 62000; step++) advance(0.01);
let total = 0;
for (const planet of planets) total += Math.abs(planet.x) + Math.abs(planet.y);
console.log(Math.floor(total * 1000));
