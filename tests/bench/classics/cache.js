// A cache that drops what was least recently used: a map and a doubly linked list, put together from mix-ins.
const ROUNDS = 800000;

let seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

const Listing = {
  is_empty() {
    return this.newest == null;
  },
  is_newest(node) {
    return this.newest === node;
  },
  unlink(node) {
    if (node.newer == null) this.newest = node.older;
    else node.newer.older = node.older;
    if (node.older == null) this.oldest = node.newer;
    else node.older.newer = node.newer;
  },
  link(node) {
    node.newer = null;
    node.older = this.newest;
    if (this.is_empty()) this.oldest = node;
    else this.newest.newer = node;
    this.newest = node;
  },
  touch(node) {
    if (this.is_newest(node)) return;
    this.unlink(node);
    this.link(node);
  },
};
const Counting = {
  count_hit() {
    this.hits++;
  },
  count_miss() {
    this.misses++;
  },
  count_eviction() {
    this.evictions++;
  },
  requests() {
    return this.hits + this.misses;
  },
  report() {
    return `${this.hits} ${this.misses} ${this.evictions}`;
  },
};
const Weighing = {
  weigh(value) {
    return 1 + (value.size % 4);
  },
  charge(node) {
    this.weight += this.weigh(node.value);
  },
  refund(node) {
    this.weight -= this.weigh(node.value);
  },
  is_full() {
    return this.weight > this.capacity;
  },
};
class Cache {
  constructor(capacity) {
    this.capacity = capacity;
    this.weight = 0;
    this.nodes = new Map();
    this.newest = null;
    this.oldest = null;
    this.hits = 0;
    this.misses = 0;
    this.evictions = 0;
  }
  is_stale(node) {
    return this.requests() - node.born > 20000;
  }
  drop(node) {
    this.unlink(node);
    this.refund(node);
    this.nodes.delete(node.key);
  }
  add(key, value) {
    const node = {key, value, born: this.requests(), newer: null, older: null};
    this.nodes.set(key, node);
    this.link(node);
    this.charge(node);
    while (this.is_full()) {
      this.drop(this.oldest);
      this.count_eviction();
    }
    return value;
  }
  fetch(key, load) {
    const node = this.nodes.get(key);
    if (node != null && !this.is_stale(node)) {
      this.count_hit();
      this.touch(node);
      return node.value;
    }
    if (node != null) this.drop(node);
    this.count_miss();
    return this.add(key, load(key));
  }
}
Object.assign(Cache.prototype, Listing, Counting, Weighing);

const chunks = new Cache(2500),
  pictures = new Cache(600);
const files = Array.from({length: 1000}, (_, i) => `pictures/${i}.png`);
let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  total += chunks.fetch(random(random(4000) + 1), key => ({size: key % 13})).size;
  if (round % 3 === 0) total += pictures.fetch(files[random(random(1000) + 1)], file => ({size: file.length})).size;
}
console.log(total, chunks.report(), pictures.report());
