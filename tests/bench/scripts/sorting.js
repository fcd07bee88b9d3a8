// Sorting: sprites by depth each frame, and a score table by name now and then.
let seed = 5;
function random() {
  seed = (seed * 16807) % 2147483647;
  return seed / 2147483647;
}

const sprites = Array.from({length: 1000}, (_, id) => ({id, y: random() * 180, name: `player ${(id * 7919) % 1009}`}));

let total = 0;
for (let frame = 0; frame < 3400; frame++) {
  for (const sprite of sprites) sprite.y = (sprite.y + random() * 9) % 180;
  const by_depth = sprites.toSorted((a, b) => a.y - b.y);
  total += by_depth[0].id + by_depth[500].id;
  if (frame % 8 === 0) total += sprites.toSorted((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0))[frame % 1000].id;
}
console.log(total);
