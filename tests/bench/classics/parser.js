// A recursive-descent parser, and an evaluator that walks its tree. Some sources are broken, and disrupt.
const ROUNDS = 200;

let seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

class Literal {
  constructor(value) {
    this.value = value;
  }
  evaluate(scope) {
    return this.value;
  }
}

class Name {
  constructor(name) {
    this.name = name;
  }
  evaluate(scope) {
    return scope[this.name];
  }
}

class Negation {
  constructor(operand) {
    this.operand = operand;
  }
  evaluate(scope) {
    return 1009 - this.operand.evaluate(scope);
  }
}

class Operation {
  constructor(operator, left, right) {
    this.operator = operator;
    this.left = left;
    this.right = right;
  }
  evaluate(scope) {
    const left = this.left.evaluate(scope),
      right = this.right.evaluate(scope);
    if (this.operator === "+") return (left + right) % 1009;
    if (this.operator === "-") return (left - right + 1009) % 1009;
    if (this.operator === "*") return (left * right) % 1009;
    return left < right ? 1 : 0;
  }
}

class Choice {
  constructor(test, yes, no) {
    this.test = test;
    this.yes = yes;
    this.no = no;
  }
  evaluate(scope) {
    return this.test.evaluate(scope) ? this.yes.evaluate(scope) : this.no.evaluate(scope);
  }
}

function is_digit(c) {
  return c >= "0" && c <= "9";
}
function is_letter(c) {
  return c >= "a" && c <= "z";
}

class Parser {
  constructor(source) {
    this.source = source;
    this.at = 0;
  }
  peek() {
    return this.at < this.source.length ? this.source[this.at] : "";
  }
  accept(c) {
    while (this.peek() === " ") this.at++;
    if (this.peek() !== c) return false;
    this.at++;
    return true;
  }
  expect(c) {
    if (!this.accept(c)) throw {expected: c, at: this.at};
  }
  expression() {
    let test = this.sum();
    if (this.accept("<")) test = new Operation("<", test, this.sum());
    if (!this.accept("?")) return test;
    const yes = this.expression();
    this.expect(":");
    return new Choice(test, yes, this.expression());
  }
  sum() {
    let left = this.product();
    while (true) {
      if (this.accept("+")) left = new Operation("+", left, this.product());
      else if (this.accept("-")) left = new Operation("-", left, this.product());
      else return left;
    }
  }
  product() {
    let left = this.atom();
    while (this.accept("*")) left = new Operation("*", left, this.atom());
    return left;
  }
  atom() {
    if (this.accept("-")) return new Negation(this.atom());
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    const start = this.at;
    while (is_digit(this.peek())) this.at++;
    if (this.at > start) return new Literal(Number(this.source.slice(start, this.at)));
    while (is_letter(this.peek())) this.at++;
    if (this.at > start) return new Name(this.source.slice(start, this.at));
    throw {expected: "a value", at: start};
  }
}

const names = ["hp", "level", "armor", "luck"],
  operators = ["+", "-", "*"];
function invent(depth) {
  if (depth === 0) return random(2) === 0 ? String(random(1000)) : names[random(4)];
  const kind = random(8);
  if (kind === 0) return `-(${invent(depth - 1)})`;
  if (kind === 1) return `(${invent(depth - 1)} < ${invent(0)} ? ${invent(depth - 1)} : ${invent(depth - 1)})`;
  return `(${invent(depth - 1)} ${operators[random(3)]} ${invent(depth - 1)})`;
}
const sources = Array.from({length: 100}, (_, i) => (i % 10 === 9 ? invent(5).slice(0, -3) : invent(5)));

let total = 0,
  mistakes = 0;
for (let round = 0; round < ROUNDS; round++) {
  for (const source of sources) {
    try {
      const tree = new Parser(source).expression();
      for (let level = 0; level < 6; level++) total += tree.evaluate({hp: round % 100, level, armor: 7, luck: 13});
    } catch (mistake) {
      mistakes += mistake.at;
    }
  }
}
console.log(total, mistakes);
