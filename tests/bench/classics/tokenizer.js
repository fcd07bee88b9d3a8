// Characters and slices: a JSON text is cut into tokens, and the tokens are built into records and arrays.
const ROUNDS = 250;

let seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function tokenize(source) {
  const tokens = [];
  let at = 0;
  while (at < source.length) {
    const c = source[at],
      start = at;
    if (c === " " || c === "\n") {
      at++;
    } else if (c === '"') {
      at++;
      while (source[at] !== '"') at += source[at] === "\\" ? 2 : 1;
      tokens.push({kind: "text", value: source.slice(start + 1, at)});
      at++;
    } else if (c === "-" || (c >= "0" && c <= "9")) {
      at++;
      while (source[at] === "." || (source[at] >= "0" && source[at] <= "9")) at++;
      tokens.push({kind: "number", value: Number(source.slice(start, at))});
    } else if (c >= "a" && c <= "z") {
      while (source[at] >= "a" && source[at] <= "z") at++;
      const word = source.slice(start, at);
      tokens.push({kind: "word", value: word === "null" ? null : word === "true"});
    } else {
      tokens.push({kind: c, value: null});
      at++;
    }
  }
  return tokens;
}

class Reader {
  constructor(tokens) {
    this.tokens = tokens;
    this.at = 0;
  }
  next() {
    return this.tokens[this.at++];
  }
  skip(kind) {
    if (this.tokens[this.at].kind !== kind) return false;
    this.at++;
    return true;
  }
  value() {
    const token = this.next();
    if (token.kind === "[") return this.list();
    if (token.kind === "{") return this.record();
    return token.value;
  }
  list() {
    const list = [];
    while (!this.skip("]")) {
      list.push(this.value());
      this.skip(",");
    }
    return list;
  }
  record() {
    const record = {};
    while (!this.skip("}")) {
      const key = this.next().value;
      this.skip(":");
      record[key] = this.value();
      this.skip(",");
    }
    return record;
  }
}

function describe(id) {
  const place = `{"x": ${random(900)}.5, "y": -${random(900) + 1}}`;
  const loot = Array.from({length: random(6)}, () => random(5000)).join(", ");
  return `{"id": ${id}, "name": "the \\"cave\\" bat ${id}", "awake": ${id % 3 === 0},\n "at": ${place}, "loot": [${loot}]}`;
}
const source = `[${Array.from({length: 400}, (_, id) => describe(id)).join(",\n")}]`;

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const tokens = tokenize(source);
  total += tokens.length;
  for (const foe of new Reader(tokens).value()) {
    if (foe.awake) total += foe.at.x * 2 + foe.at.y + foe.name.length + foe.loot.length;
  }
}
console.log(total);
