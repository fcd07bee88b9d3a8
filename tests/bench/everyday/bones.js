// Skeletons: a tree of transforms, key frames, and a list of things to draw sorted by depth.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

function makeBone(depth) {
  const keys = Array.from({length: 4}, (_, i) => ({time: i * 20, angle: random(100) / 100 - 0.5}))
  const children = depth === 0 ? [] : Array.from({length: 2 + random(2)}, () => makeBone(depth - 1))
  return {span: 4 + random(8), layer: random(5), keys, children}
}

function angleAt(keys, time) {
  for (let i = 1; i < keys.length; i++) {
    if (time < keys[i].time) {
      const a = keys[i - 1], b = keys[i]
      return a.angle + (b.angle - a.angle) * (time - a.time) / (b.time - a.time)
    }
  }
  return keys[0].angle
}

function combine(m, n) {
  return [
    m[0] * n[0] + m[2] * n[1], m[1] * n[0] + m[3] * n[1], m[0] * n[2] + m[2] * n[3], m[1] * n[2] + m[3] * n[3],
    m[0] * n[4] + m[2] * n[5] + m[4], m[1] * n[4] + m[3] * n[5] + m[5],
  ]
}

function pose(bone, parent, time, sprites) {
  const angle = angleAt(bone.keys, time), c = Math.cos(angle), s = Math.sin(angle)
  const world = combine(parent, [c, s, -s, c, bone.span, 0])
  sprites.push({x: world[4], y: world[5], depth: bone.layer * 1000 + Math.round(world[5])})
  for (const child of bone.children) pose(child, world, time, sprites)
}

const figures = Array.from({length: 20}, (_, i) => ({root: makeBone(3), x: i * 16, y: random(180), phase: random(60)}))
let total = 0
for (let frame = 0; frame < 3000; frame++) {
  const sprites = []
  for (const figure of figures) pose(figure.root, [1, 0, 0, 1, figure.x, figure.y], (frame + figure.phase) % 60, sprites)
  const ordered = frame % 4 === 0 ? sprites.toSorted((a, b) => a.depth - b.depth) : sprites
  total += Math.round(ordered[0].x) + ordered[ordered.length - 1].depth
}
console.log(total)
