// Short-lived allocation: steering written with immutable vectors.
function vector(x, y) {
  return {x, y};
}
function add(a, b) {
  return vector(a.x + b.x, a.y + b.y);
}
function subtract(a, b) {
  return vector(a.x - b.x, a.y - b.y);
}
function scale(a, by) {
  return vector(a.x * by, a.y * by);
}
function limit(a, most) {
  const size = Math.sqrt(a.x * a.x + a.y * a.y);
  return size > most ? scale(a, most / size) : a;
}

const ships = Array.from({length: 200}, (_, i) => ({
  position: vector((i * 3) % 320, (i * 7) % 180),
  velocity: vector(0, 0),
}));

for (let frame = 0; frame < 9200; frame++) {
  const target = vector((frame * 5) % 320, (frame * 3) % 180);
  for (const ship of ships) {
    const wanted = limit(subtract(target, ship.position), 3);
    const steering = limit(subtract(wanted, ship.velocity), 0.2);
    ship.velocity = add(ship.velocity, steering);
    ship.position = add(ship.position, scale(ship.velocity, 0.5));
  }
}
let total = 0;
for (const ship of ships) total += ship.position.x + ship.position.y;
console.log(Math.floor(total));
