// Recursion: noughts and crosses, searched to the end of every game.
const board = new Array(9).fill(0);
let visited = 0;

function line(a, b, c, player) {
  return board[a] === player && board[b] === player && board[c] === player;
}

function won(player) {
  return (
    line(0, 1, 2, player) ||
    line(3, 4, 5, player) ||
    line(6, 7, 8, player) ||
    line(0, 3, 6, player) ||
    line(1, 4, 7, player) ||
    line(2, 5, 8, player) ||
    line(0, 4, 8, player) ||
    line(2, 4, 6, player)
  );
}

function value(player, free) {
  visited++;
  if (won(-player)) return -1 - free;
  if (free === 0) return 0;
  let best = -100;
  for (let cell = 0; cell < 9; cell++) {
    if (board[cell] !== 0) continue;
    board[cell] = player;
    const score = -value(-player, free - 1);
    board[cell] = 0;
    if (score > best) best = score;
  }
  return best;
}

let total = 0;
for (let game = 0; game < 10; game++) total += value(1, 9);
console.log(total, visited);
