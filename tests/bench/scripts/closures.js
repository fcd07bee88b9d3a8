// Closures: tweens that keep their state in captured variables, and start another when they end.
const easings = [t => t, t => t * t, t => t * (2 - t), t => t * t * (3 - 2 * t)];
const positions = new Array(500).fill(0);
const tweens = new Array(500).fill(null);
let finished = 0;

function tween(from, to, frames, ease, set, on_end) {
  let elapsed = 0;
  return () => {
    elapsed++;
    set(from + (to - from) * ease(elapsed / frames));
    if (elapsed === frames) on_end();
  };
}

function wander(slot) {
  const target = (slot * 7 + finished) % 320;
  tweens[slot] = tween(
    positions[slot],
    target,
    4 + (slot % 13),
    easings[finished % 4],
    value => {
      positions[slot] = value;
    },
    () => {
      finished++;
      wander(slot);
    },
  );
}

for (let slot = 0; slot < 500; slot++) wander(slot);
for (let frame = 0; frame < 21000; frame++) {
  for (const step of tweens) step();
}
let total = 0;
for (const position of positions) total += position;
console.log(finished, Math.floor(total));
