// Records: a fountain of particles that fall, bounce, die and are replaced.
let seed = 1;
function random() {
  seed = (seed * 16807) % 2147483647;
  return seed / 2147483647;
}

const particles = [];
let bounces = 0;

function emit(x, y) {
  particles.push({x, y, vx: random() * 4 - 2, vy: random() * -4, life: 60 + Math.floor(random() * 120)});
}

function update() {
  let i = 0;
  while (i < particles.length) {
    const p = particles[i];
    p.vy += 0.1;
    p.x += p.vx;
    p.y += p.vy;
    if (p.y > 180) {
      p.y = 180;
      p.vy *= -0.6;
      bounces++;
    }
    if (p.x < 0 || p.x > 320) p.vx = -p.vx;
    p.life--;
    if (p.life > 0) {
      i++;
    } else {
      const last = particles.pop();
      if (i < particles.length) particles[i] = last;
    }
  }
}

for (let frame = 0; frame < 4200; frame++) {
  for (let i = 0; i < 40; i++) emit(160, 90);
  update();
}
let total = 0;
for (const p of particles) total += p.x + p.y;
console.log(particles.length, bounces, Math.floor(total));
