// Mazes that are dug one step to a frame by coroutines, and then walked by the left hand.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const SIZE = 24, WAYS = [{dx: 0, dy: -1}, {dx: 1, dy: 0}, {dx: 0, dy: 1}, {dx: -1, dy: 0}]

function* dig(maze) {
  const trail = [maze[0][0]]
  trail[0].isDug = true
  while (trail.length > 0) {
    const here = trail[trail.length - 1], choices = []
    for (let number = 0; number < 4; number++) {
      const there = maze[here.y + WAYS[number].dy]?.[here.x + WAYS[number].dx]
      if (there && !there.isDug) choices.push({there, number})
    }
    if (choices.length === 0) { trail.pop(); continue }
    const {there, number} = choices[random(choices.length)]
    here.doors |= 1 << number
    there.doors |= 1 << (number + 2) % 4
    there.isDug = true
    trail.push(there)
    yield 0
  }
}

function* walk(maze) {
  let x = 0, y = 0, facing = 0
  while (x !== SIZE - 1 || y !== SIZE - 1) {
    facing = (facing + 3) % 4
    while ((maze[y][x].doors & 1 << facing) === 0) facing = (facing + 1) % 4
    x += WAYS[facing].dx
    y += WAYS[facing].dy
    yield 1
  }
}

const builders = Array.from({length: 10}, function* () {
  while (true) {
    const maze = Array.from({length: SIZE}, (_, y) => Array.from({length: SIZE}, (_, x) => ({x, y, doors: 0, isDug: false})))
    yield* dig(maze)
    yield* walk(maze)
  }
})
let steps = 0
for (let frame = 0; frame < 400000; frame++) for (const builder of builders) steps += builder.next().value
console.log(steps)
