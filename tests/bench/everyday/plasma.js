// A plasma and a fire, drawn a pixel at a time into bytes.
let seed = 7
function random(n) {
  seed = seed * 16807 % 2147483647
  return seed % n
}

const WIDTH = 160, HEIGHT = 100
const plasma = new Uint8Array(WIDTH * HEIGHT), fire = new Uint8Array(WIDTH * (HEIGHT + 2))

function drawPlasma(time) {
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 0; x < WIDTH; x++) {
      const wave = Math.sin(x / 16 + time) + Math.sin((x + y) / 24) + Math.sin(Math.sqrt(x * x + y * y) / 8 - time)
      plasma[y * WIDTH + x] = Math.floor((wave + 3.01) * 5)
    }
  }
}

function drawFire() {
  for (let x = 0; x < 2 * WIDTH; x++) fire[HEIGHT * WIDTH + x] = random(256)
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 1; x < WIDTH - 1; x++) {
      const below = (y + 1) * WIDTH + x
      const heat = fire[below - 1] + fire[below] + fire[below + 1] + fire[below + WIDTH]
      fire[y * WIDTH + x] = Math.max(0, Math.floor(heat / 4) - 1)
    }
  }
}

let total = 0
for (let frame = 0; frame < 500; frame++) {
  drawPlasma(frame / 30)
  for (let pass = 0; pass < 4; pass++) drawFire()
  total += plasma[frame * 7] + fire[WIDTH * 80 + frame]
}
console.log(total)
