// A menu that is described anew in each frame, laid out as a tree, and searched for what is under the pointer.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const STYLE = {padding: 2, gap: 1, colour: 7, isRow: false}
function box(style, children) { return {style: {...STYLE, ...style}, children} }
function label(words, style = {}) { return {style: {...STYLE, ...style}, words} }

function describe(items, chosen) {
  const rows = items.map((item, i) => box({isRow: true, colour: i === chosen ? 10 : 7}, [
    label(item.name), label(`${item.count}`.padStart(3)), label(`${(item.weight * item.count).toFixed(1)} kg`, {colour: 6}),
  ]))
  return box({padding: 4}, [label("Bag", {colour: 9}), box({gap: 0}, rows)])
}

function layOut(node, x, y) {
  const {padding, gap, isRow} = node.style
  let width = 0, height = 0
  if (typeof node.words === "string") [width, height] = [node.words.length * 4, 6]
  for (const child of node.children ?? []) {
    layOut(child, x + padding + (isRow ? width : 0), y + padding + (isRow ? 0 : height))
    width = isRow ? width + child.area.width + gap : Math.max(width, child.area.width)
    height = isRow ? Math.max(height, child.area.height) : height + child.area.height + gap
  }
  node.area = {x, y, width: width + 2 * padding, height: height + 2 * padding}
}

function under(node, x, y) {
  const {area} = node
  if (x < area.x || y < area.y || x >= area.x + area.width || y >= area.y + area.height) return null
  for (const child of node.children ?? []) {
    const found = under(child, x, y)
    if (found) return found
  }
  return node
}

const items = Array.from({length: 12}, (_, i) => ({name: `Item ${i}`, count: random(20), weight: (1 + random(9)) / 2}))
let total = 0
for (let frame = 0; frame < 40000; frame++) {
  items[random(12)].count = random(200)
  const root = describe(items, frame % 12)
  layOut(root, 0, 0)
  total += root.area.width + (under(root, random(100), random(180))?.style.colour ?? 0)
}
console.log(total)
