// Texts as keys: a world of chunks named by their coordinates, a flood fill over it, and a tally of what it holds.
const KINDS = ["grass", "sand", "water", "rock", "forest", "swamp", "snow"];

function explore(seed) {
  const seen = new Map(),
    tally = {},
    queue = [{x: 0, y: 0}];
  seen.set("0,0", true);
  for (let head = 0; head < queue.length; head++) {
    const {x, y} = queue[head];
    const kind = KINDS[(x * x + y * 3 + 300 + seed) % 7];
    tally[kind] = (tally[kind] ?? 0) + 1;
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ]) {
      const name = `${x + dx},${y + dy}`;
      if (Math.abs(x + dx) + Math.abs(y + dy) > 40 || seen.has(name)) continue;
      seen.set(name, true);
      queue.push({x: x + dx, y: y + dy});
    }
  }
  return tally.water * 3 + tally.rock + queue.length;
}

let total = 0;
for (let seed = 0; seed < 250; seed++) total += explore(seed);
console.log(total);
