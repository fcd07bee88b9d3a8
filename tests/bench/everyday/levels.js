// Writes levels as lines of text, packs their runs, and reads them back.
let seed = 7
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}
const TILES = ".#~^"

function pack(row) {
  let packed = "", at = 0
  while (at < row.length) {
    let run = 1
    while (row[at + run] === row[at]) run++
    packed += run > 1 ? `${run}${row[at]}` : row[at]
    at += run
  }
  return packed
}

function unpack(packed) {
  let row = "", digits = ""
  for (const c of packed) {
    if (c >= "0" && c <= "9") {
      digits += c
    } else {
      for (let i = digits === "" ? 1 : Number(digits); i > 0; i--) row += c
      digits = ""
    }
  }
  return row
}

let total = 0
for (let level = 0; level < 3500; level++) {
  const lines = []
  for (let y = 0; y < 30; y++) {
    let row = "", tile = "."
    for (let x = 0; x < 60; x++) {
      if (random(5) === 0) tile = TILES[random(4)]
      row += tile
    }
    lines.push(`row ${y}=${pack(row)}`)
  }
  for (const line of lines.join("\n").split("\n")) {
    const [name, packed] = line.split("=")
    if (name.startsWith("row ")) total += Number(name.slice(4)) + Math.max(0, unpack(packed).indexOf("#~"))
  }
}
console.log(total)
