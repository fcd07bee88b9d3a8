// Blobs: a stack machine runs a sieve of primes, with its code, stack and memory all in bytes.
const ROUNDS = 55;
const PUSH = 0,
  GET = 1,
  SET = 2,
  LOAD = 3,
  STORE = 4,
  ADD = 5,
  LESS = 6,
  JUMP = 7,
  UNLESS = 8,
  HALT = 9;
const LIMIT = 20000;

// A line is a label, or an instruction with an operand that may name a label.
function assemble(lines) {
  const labels = {},
    instructions = [];
  for (const line of lines) {
    if (typeof line === "string") labels[line] = instructions.length * 2;
    else instructions.push(line);
  }
  const code = new Uint16Array(instructions.length * 2);
  for (const [i, instruction] of instructions.entries()) {
    const operand = instruction[1] ?? 0;
    code[i * 2] = instruction[0];
    code[i * 2 + 1] = typeof operand === "string" ? labels[operand] : operand;
  }
  return code;
}

class Machine {
  constructor() {
    this.stack = new Int32Array(64);
    this.depth = 0;
    this.locals = [0, 0, 0];
    this.memory = new Uint8Array(LIMIT);
  }
  push(value) {
    this.stack[this.depth++] = value;
  }
  pop() {
    return this.stack[--this.depth];
  }
  run(code) {
    let at = 0;
    while (true) {
      const operation = code[at],
        operand = code[at + 1];
      at += 2;
      if (operation === PUSH) this.push(operand);
      else if (operation === GET) this.push(this.locals[operand]);
      else if (operation === SET) this.locals[operand] = this.pop();
      else if (operation === LOAD) this.push(this.memory[this.pop()]);
      else if (operation === STORE) this.memory[this.pop()] = operand;
      else if (operation === ADD) this.push(this.pop() + this.pop());
      else if (operation === LESS) this.push(this.pop() > this.pop() ? 1 : 0);
      else if (operation === JUMP) at = operand;
      else if (operation === UNLESS) at = this.pop() === 0 ? operand : at;
      else if (operation === HALT) return this.pop();
      else throw `no such operation: ${operation}`;
    }
  }
}

const N = 0,
  MULTIPLE = 1,
  PRIMES = 2;
const sieve = assemble([
  [PUSH, 2],
  [SET, N],
  "candidate",
  [GET, N],
  [PUSH, LIMIT],
  [LESS],
  [UNLESS, "done"],
  [GET, N],
  [LOAD],
  [PUSH, 1],
  [LESS],
  [UNLESS, "next"],
  [GET, PRIMES],
  [PUSH, 1],
  [ADD],
  [SET, PRIMES],
  [GET, N],
  [SET, MULTIPLE],
  "strike",
  [GET, MULTIPLE],
  [PUSH, LIMIT],
  [LESS],
  [UNLESS, "next"],
  [GET, MULTIPLE],
  [STORE, 1],
  [GET, MULTIPLE],
  [GET, N],
  [ADD],
  [SET, MULTIPLE],
  [JUMP, "strike"],
  "next",
  [GET, N],
  [PUSH, 1],
  [ADD],
  [SET, N],
  [JUMP, "candidate"],
  "done",
  [GET, PRIMES],
  [HALT],
]);

let total = 0;
for (let round = 0; round < ROUNDS; round++) total += new Machine().run(sieve);
console.log(total);
