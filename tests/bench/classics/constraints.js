// Inheritance and calls to a parent's method: a solver plans which way each constraint flows, and then runs the plan.
const ROUNDS = 1800;

class Variable {
  constructor(value) {
    this.value = value;
    this.mark = 0;
    this.constraints = [];
  }
  attach(constraint) {
    this.constraints.push(constraint);
  }
  is_known(mark) {
    return this.mark === mark;
  }
}

class Constraint {
  constructor(strength) {
    this.strength = strength;
    this.mark = 0;
    this.runs = 0;
  }
  choose(mark) {
    this.mark = mark;
    this.output().mark = mark;
  }
  execute() {
    this.runs++;
  }
}
class Edit extends Constraint {
  constructor(target) {
    super(0);
    this.target = target;
    this.wanted = 0;
  }
  output() {
    return this.target;
  }
  execute() {
    super.execute();
    this.target.value = this.wanted;
  }
}
class Binary extends Constraint {
  constructor(left, right, strength) {
    super(strength);
    this.left = left;
    this.right = right;
    this.forward = true;
    left.attach(this);
    right.attach(this);
  }
  can_run(mark) {
    return this.mark !== mark && this.left.is_known(mark) !== this.right.is_known(mark);
  }
  choose(mark) {
    this.forward = this.left.is_known(mark);
    super.choose(mark);
  }
  input() {
    return this.forward ? this.left : this.right;
  }
  output() {
    return this.forward ? this.right : this.left;
  }
  execute() {
    super.execute();
    this.output().value = this.convert(this.input().value);
  }
}
class Equal extends Binary {
  convert(value) {
    return value;
  }
}
class Offset extends Binary {
  constructor(left, right, strength, offset) {
    super(left, right, strength);
    this.offset = offset;
  }
  convert(value) {
    return this.forward ? value + this.offset.value : value - this.offset.value;
  }
}
class Mirror extends Offset {
  convert(value) {
    return this.forward ? -super.convert(value) : super.convert(-value);
  }
}

class Planner {
  constructor() {
    this.mark = 0;
  }
  plan(edit) {
    const mark = ++this.mark,
      plan = [],
      todo = [edit];
    edit.choose(mark);
    while (todo.length > 0) {
      const constraint = todo.pop();
      plan.push(constraint);
      for (const other of constraint.output().constraints) {
        if (other.strength < 5 && other.can_run(mark)) {
          other.choose(mark);
          todo.push(other);
        }
      }
    }
    return plan;
  }
}

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const planner = new Planner(),
    gap = new Variable(round % 7);
  const variables = Array.from({length: 120}, (_, i) => new Variable(i));
  for (let i = 1; i < 120; i++) {
    const left = variables[i % 5 === 0 ? i >> 1 : i - 1],
      right = variables[i];
    if (i % 3 === 0) new Equal(left, right, 1);
    else if (i % 7 === 0) new Mirror(left, right, 2, gap);
    else new Offset(left, right, 3, gap);
  }
  for (let at = 0; at < 120; at += 17) {
    const edit = new Edit(variables[at]);
    const plan = planner.plan(edit);
    for (let value = 0; value < 10; value++) {
      edit.wanted = value;
      for (const constraint of plan) constraint.execute();
      total += Math.abs(variables[119].value) + plan[at].runs;
    }
  }
}
console.log(total);
