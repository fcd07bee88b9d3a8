// Text: fill in a line of dialogue, wrap it to a box, and measure it as a font would.
const NAMES = ["Ada", "Brannoch", "Cy", "Delphine", "Eskil"];
const LINES = [
  "Well met, NAME. The road north is closed until the thaw, and the ferry wants more gold than it is worth.",
  "They say that NAME went down the old well with a lantern and came back up with somebody else's hat.",
  "No, NAME, I will not sell you the goat. I might lend you the goat. Ask me again when the moon is full.",
];

function wrap(message, columns) {
  const rows = [];
  let row = "";
  for (const word of message.split(" ")) {
    if (row === "") {
      row = word;
    } else if (row.length + 1 + word.length > columns) {
      rows.push(row);
      row = word;
    } else {
      row += " " + word;
    }
  }
  rows.push(row);
  return rows.join("\n");
}

function measure(label) {
  let width = 0;
  for (let i = 0; i < label.length; i++) width += 3 + (label.charCodeAt(i) % 4);
  return width;
}

let total = 0;
for (let turn = 0; turn < 300000; turn++) {
  const name = NAMES[turn % 5];
  const label = `${name.toUpperCase()} (level ${turn % 99}, ${turn} gold)`;
  const page = wrap(LINES[turn % 3].replaceAll("NAME", name), 24 + (turn % 16));
  total += measure(label) + page.length + Math.max(page.indexOf("the"), 0);
  if (page.startsWith("No")) total += page.slice(4, 20).length;
}
console.log(total);
