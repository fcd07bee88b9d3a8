// A hash table with chained buckets, written by hand, with keys of two kinds that hash and compare themselves.
const ROUNDS = 19;

let seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  hash() {
    return (this.x * 7919 + this.y * 31) & 0xffffff;
  }
  equals(other) {
    return other instanceof Point && this.x === other.x && this.y === other.y;
  }
}

class Word {
  constructor(letters) {
    this.letters = letters;
  }
  hash() {
    let hash = 7;
    for (let i = 0; i < this.letters.length; i++) hash = (hash * 31 + this.letters.charCodeAt(i)) & 0xffffff;
    return hash;
  }
  equals(other) {
    return other instanceof Word && this.letters === other.letters;
  }
}

class Table {
  constructor() {
    this.buckets = new Array(8).fill(null);
    this.count = 0;
  }
  slot(hash) {
    return (hash ^ (hash >> 11)) & (this.buckets.length - 1);
  }
  entry(key, hash) {
    let entry = this.buckets[this.slot(hash)];
    while (entry != null && !(entry.hash === hash && entry.key.equals(key))) entry = entry.next;
    return entry;
  }
  get(key) {
    const entry = this.entry(key, key.hash());
    return entry == null ? null : entry.value;
  }
  put(key, value) {
    const hash = key.hash(),
      entry = this.entry(key, hash);
    if (entry != null) {
      entry.value = value;
      return;
    }
    this.link({key, hash, value, next: null});
    if (++this.count > this.buckets.length) this.grow();
  }
  link(entry) {
    const slot = this.slot(entry.hash);
    entry.next = this.buckets[slot];
    this.buckets[slot] = entry;
  }
  drop(key) {
    const slot = this.slot(key.hash());
    let before = null;
    for (let entry = this.buckets[slot]; entry != null; entry = entry.next) {
      if (entry.key.equals(key)) {
        if (before == null) this.buckets[slot] = entry.next;
        else before.next = entry.next;
        this.count--;
        return;
      }
      before = entry;
    }
  }
  grow() {
    const old = this.buckets;
    this.buckets = new Array(old.length * 2).fill(null);
    for (const head of old) {
      let entry = head;
      while (entry != null) {
        const next = entry.next;
        this.link(entry);
        entry = next;
      }
    }
  }
}

const words = Array.from({length: 3000}, (_, i) => `item-${random(100000)}`);
function some_key() {
  return random(4) === 0 ? new Word(words[random(3000)]) : new Point(random(100), random(100));
}

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const table = new Table();
  for (let i = 0; i < 30000; i++) {
    const key = some_key(),
      count = (table.get(key) ?? 0) + 1;
    table.put(key, count);
    total += count;
    if (i % 5 === 0) table.drop(some_key());
  }
  total += table.count;
}
console.log(total);
