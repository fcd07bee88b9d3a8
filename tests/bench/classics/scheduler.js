// Linked queues and polymorphic tasks: jobs pass from a source through workers to a sink, most urgent task first.
const ROUNDS = 210;

class Queue {
  constructor() {
    this.head = null;
    this.tail = null;
  }
  is_empty() {
    return this.head == null;
  }
  add(job) {
    job.next = null;
    if (this.tail == null) this.head = job;
    else this.tail.next = job;
    this.tail = job;
  }
  take() {
    const job = this.head;
    this.head = job.next;
    if (this.head == null) this.tail = null;
    return job;
  }
}

class Task {
  constructor(priority) {
    this.priority = priority;
    this.inbox = new Queue();
    this.link = null;
    this.output = null;
    this.handled = 0;
  }
  is_ready() {
    return !this.inbox.is_empty();
  }
  step() {
    this.handled++;
    this.handle(this.inbox.take());
  }
  pass(job) {
    this.output.inbox.add(job);
  }
}
class Source extends Task {
  handle(job) {
    job.value = this.handled % 251;
    for (let i = 0; i < 4; i++) job.data[i] = (job.value + i) & 15;
    this.pass(job);
  }
}
class Worker extends Task {
  handle(job) {
    job.value = (job.value * 3 + job.data[this.handled & 3]) & 0xffff;
    this.pass(job);
  }
}
class Router extends Task {
  constructor(priority, other) {
    super(priority);
    this.other = other;
  }
  handle(job) {
    if (job.value & 1) this.other.inbox.add(job);
    else this.pass(job);
  }
}
class Sink extends Task {
  constructor(priority) {
    super(priority);
    this.total = 0;
  }
  handle(job) {
    this.total = (this.total + job.value) % 1000003;
    this.pass(job);
  }
}

class Scheduler {
  constructor() {
    this.tasks = null;
  }
  add(task) {
    let before = null,
      after = this.tasks;
    while (after != null && after.priority >= task.priority) {
      before = after;
      after = after.link;
    }
    task.link = after;
    if (before == null) this.tasks = task;
    else before.link = task;
    return task;
  }
  run(steps) {
    for (let i = 0; i < steps; i++) {
      let task = this.tasks;
      while (!task.is_ready()) task = task.link;
      task.step();
    }
  }
}

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const scheduler = new Scheduler();
  const source = scheduler.add(new Source(3)),
    sink = scheduler.add(new Sink(1));
  const quick = scheduler.add(new Worker(5)),
    slow = scheduler.add(new Worker(2));
  const router = scheduler.add(new Router(4, slow));
  source.output = router;
  router.output = quick;
  quick.output = sink;
  slow.output = quick;
  sink.output = source;
  for (let i = 0; i < 8; i++) source.inbox.add({next: null, value: 0, data: [0, 0, 0, 0]});
  scheduler.run(100000 + round);
  total += sink.total + slow.handled;
}
console.log(total);
