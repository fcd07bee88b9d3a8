// Coroutines: each guard follows a script that walks, waits and ends, and is then given a new one.
function* wait(frames) {
  for (let i = 0; i < frames; i++) yield 0;
}

function* walk(guard, to) {
  while (guard.x !== to) {
    guard.x += guard.x < to ? 1 : -1;
    yield 1;
  }
}

function patrol(guard) {
  return (function* () {
    yield* walk(guard, guard.post + 12);
    yield* wait(5);
    yield* walk(guard, guard.post);
    yield* wait(guard.post % 7);
    return 100;
  })();
}

const guards = Array.from({length: 300}, (_, post) => ({post, x: post, script: null}));
for (const guard of guards) guard.script = patrol(guard);

let total = 0;
for (let frame = 0; frame < 35000; frame++) {
  for (const guard of guards) {
    const {value, done} = guard.script.next();
    total += value;
    if (done) guard.script = patrol(guard);
  }
}
console.log(total);
