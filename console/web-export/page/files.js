// The console's files, which are all in memory. `home.js` keeps those under /home for the next visit.

/** WASI's numbers for what goes wrong. They are thrown as they are. */
const [AGAIN, BAD_HANDLE, EXISTS, TOO_LARGE, INVALID, BROKEN, IS_FOLDER, ABSENT, NO_SPACE, UNSUPPORTED, NOT_FOLDER, NOT_EMPTY] =
  [6, 8, 20, 22, 28, 29, 31, 44, 51, 52, 54, 55];
const LARGEST_FILE = 1 << 30;

const encode = text => new TextEncoder().encode(text);
const decode = bytes => new TextDecoder("utf-8", {ignoreBOM: true}).decode(bytes);

let lastDate = 0, lastNumber = 0;
/** In microseconds. No two are the same, so that a date always shows a change. */
const newDate = () => lastDate = Math.max(Date.now() * 1000, lastDate + 1);

/** The paths of all that has been made, changed or removed. Whoever acts on one takes it out. */
const changedPaths = new Set();

/** A folder, or with `bytes` a file. */
class Entry {
  constructor(bytes, written = newDate()) {
    Object.assign(this, {room: bytes, size: bytes?.length ?? 0, written, number: ++lastNumber});
    this.children = bytes ? null : new Map();
    this.parent = null;
  }

  get bytes() {
    return this.room.subarray(0, this.size);
  }

  /** Null once it has been removed, though it may still be open. */
  get path() {
    if (this === root) return "";
    const above = this.parent?.path ?? null;
    return above === null ? null : `${above}/${this.name}`;
  }

  /** Itself and all that is beneath it. */
  *walk() {
    yield this;
    for (const child of this.children?.values() ?? []) yield* child.walk();
  }

  noteChange() {
    if (this.path) changedPaths.add(this.path);
  }

  /** The folders above it get the date too, which is how the console notices that a project has been saved. */
  touch() {
    for (let entry = this, date = newDate(); entry; entry = entry.parent) {
      entry.written = date;
      entry.noteChange();
    }
  }

  resize(size) {
    if (size > LARGEST_FILE) throw TOO_LARGE;
    if (size > this.room.length) {
      const room = new Uint8Array(Math.max(size, this.room.length * 2));
      room.set(this.bytes);
      this.room = room;
    }
    this.room.fill(0, this.size, size);
    this.size = size;
  }

  write(at, bytes) {
    this.resize(Math.max(this.size, at + bytes.length));
    this.room.set(bytes, at);
    this.touch();
  }

  /** In place of whatever has the name. */
  add(name, child) {
    this.children.get(name)?.remove();
    this.children.set(name, Object.assign(child, {name, parent: this}));
    for (const entry of child.walk()) entry.noteChange();
    this.touch();
    return child;
  }

  remove() {
    for (const entry of this.walk()) entry.noteChange();
    this.parent.children.delete(this.name);
    this.parent.touch();
    this.parent = null;
  }

  /** Gives the folder that a path from here ends in, and the last name. */
  locate(path) {
    const names = path.split("/").filter(name => name && name !== ".");
    if (names.length === 0 || names.at(-1) === "..") names.push(".");
    const folder = names.slice(0, -1).reduce((above, name) => above.child(name), this);
    if (!folder.children) throw NOT_FOLDER;
    return [folder, names.at(-1)];
  }

  child(name) {
    if (!this.children) throw NOT_FOLDER;
    const found = name === "." ? this : name === ".." ? this.parent ?? this : this.children.get(name);
    if (!found) throw ABSENT;
    return found;
  }

  find(path) {
    const [folder, name] = this.locate(path);
    return folder.child(name);
  }
}

const root = new Entry();

const namesIn = path => path.split("/").filter(Boolean);
const entryAt = path => namesIn(path).reduce((above, name) => above?.children?.get(name), root);
const makeFolder = path => namesIn(path).reduce((above, name) => above.children.get(name) ?? above.add(name, new Entry()), root);

function putFile(path, bytes) {
  const slash = path.lastIndexOf("/");
  return makeFolder(path.slice(0, slash)).add(path.slice(slash + 1), new Entry(bytes));
}
