// The system calls of WASI preview 1, over `files.js` and the page's devices. The console can reach nothing else.

const [CHARACTER_DEVICE, FOLDER, FILE] = [2, 3, 4];
const [CREATE, MUST_BE_FOLDER, MUST_BE_NEW, TRUNCATE] = [1, 2, 4, 8];
const APPEND = 1, SET_WRITTEN = 4, SET_WRITTEN_TO_NOW = 8, ALL_RIGHTS = (1n << 30n) - 1n;
const ROOT_HANDLE = 3;

/** An open file or folder. */
class Handle {
  position = 0;

  constructor(entry, appends = false) {
    Object.assign(this, {entry, appends});
  }

  read(into) {
    if (this.entry.children) throw IS_FOLDER;
    const bytes = this.entry.bytes.subarray(this.position, this.position + into.length);
    into.set(bytes);
    this.position += bytes.length;
    return bytes.length;
  }

  write(bytes) {
    if (this.entry.children) throw IS_FOLDER;
    if (this.appends) this.position = this.entry.size;
    this.entry.write(this.position, bytes);
    this.position += bytes.length;
  }

  close() {}
}

/** A device whose writes `hear` gets, and which reads as what `say` gives. The bytes of a write are good only for that call. */
const device = (hear, say = () => "") => () => {
  let entry;
  return Object.defineProperties(new Handle(), {entry: {get: () => entry ??= new Entry(encode(say()))}, write: {value: hear}});
};

function terminal(print) {
  const decoder = new TextDecoder();
  let unfinished = "";
  return device(bytes => {
    const text = unfinished + decoder.decode(bytes, {stream: true}), end = text.lastIndexOf("\n");
    if (end >= 0) print(text.slice(0, end));
    unfinished = text.slice(end + 1);
  })();
}

/** `memory()` gives the program's. Each of `devices` opens the file of its name under /page. */
function systemCalls(memory, environment, devices, complain) {
  const handles = new Map([[1, terminal(line => console.log(line))], [2, terminal(complain)], [ROOT_HANDLE, new Handle(root)]]);
  let nextHandle = ROOT_HANDLE + 1;
  const variables = Object.entries(environment).map(([name, value]) => encode(`${name}=${value}\0`));

  // Past 2 GiB an address comes as a negative number.
  const view = at => new DataView(memory().buffer, at >>> 0);
  const bytes = (at, length) => new Uint8Array(memory().buffer, at >>> 0, length >>> 0);
  const give32 = (at, number) => view(at).setUint32(0, number, true);
  const give64 = (at, number) => view(at).setBigUint64(0, BigInt(number), true);
  const pieces = (at, count) => Array.from({length: count}, (_, index) =>
    bytes(view(at).getUint32(index * 8, true), view(at).getUint32(index * 8 + 4, true)));

  function handle(number) {
    if (!handles.has(number)) throw BAD_HANDLE;
    return handles.get(number);
  }

  const find = (from, at, length) => handle(from).entry.find(decode(bytes(at, length)));
  const locate = (from, at, length) => handle(from).entry.locate(decode(bytes(at, length)));
  const kindOf = entry => entry.children ? FOLDER : FILE;

  function describe(entry, at) {
    const date = BigInt(entry.written) * 1000n;
    [0, entry.number, kindOf(entry), 1, entry.size, date, date, date].forEach((field, index) => give64(at + index * 8, field));
  }

  function open(from, path, how, flags) {
    if (from === ROOT_HANDLE && path.startsWith("page/")) {
      const name = path.slice("page/".length);
      if (!Object.hasOwn(devices, name)) throw UNSUPPORTED;
      return devices[name]();
    }
    const [folder, name] = handle(from).entry.locate(path), isThere = name === "." || folder.children.has(name);
    if (isThere && how & MUST_BE_NEW) throw EXISTS;
    const entry = !isThere && how & CREATE ? folder.add(name, new Entry(new Uint8Array())) : folder.child(name);
    if (how & MUST_BE_FOLDER && !entry.children) throw NOT_FOLDER;
    if (how & (CREATE | TRUNCATE) && entry.children) throw IS_FOLDER;
    if (how & TRUNCATE) truncate(entry, 0);
    return new Handle(entry, Boolean(flags & APPEND));
  }

  function truncate(entry, size) {
    entry.resize(size);
    entry.touch();
  }

  function mustBeFree([folder, name]) {
    if (name === "." || folder.children.has(name)) throw EXISTS;
    return [folder, name];
  }

  const now = clock => clock === 0 ? BigInt(newDate()) * 1000n : BigInt(Math.round(performance.now() * 1e6));

  const calls = {
    args_sizes_get: (count, size) => [count, size].forEach(at => give32(at, 0)),
    environ_sizes_get(count, size) {
      give32(count, variables.length);
      give32(size, variables.reduce((sum, variable) => sum + variable.length, 0));
    },
    environ_get(list, at) {
      for (const [index, variable] of variables.entries()) {
        give32(list + index * 4, at);
        bytes(at, variable.length).set(variable);
        at += variable.length;
      }
    },
    clock_time_get: (clock, _precision, at) => give64(at, now(clock)),
    random_get(at, length) {
      for (let done = 0; done < length; done += 65536) crypto.getRandomValues(bytes(at + done, Math.min(length - done, 65536)));
    },
    sched_yield() {},
    /** Only sleeping uses it, and a page's one way to sleep is to watch the clock. */
    poll_oneoff(asked, answer, _count, answered) {
      const [tag, span] = [0, 24].map(at => view(asked).getBigUint64(at, true));
      const end = now(1) + span;
      while (now(1) < end);
      bytes(answer, 32).fill(0);
      give64(answer, tag);
      give32(answered, 1);
    },
    proc_exit(status) {
      throw new Error(`it has ended with status ${status}`);
    },

    fd_prestat_get(number, at) {
      if (number !== ROOT_HANDLE) throw BAD_HANDLE;
      give32(at, 0);
      give32(at + 4, "/".length);
    },
    fd_prestat_dir_name: (_number, at) => bytes(at, 1).set(encode("/")),
    fd_fdstat_get(number, at) {
      const kind = number < ROOT_HANDLE ? CHARACTER_DEVICE : kindOf(handle(number).entry);
      [kind, ALL_RIGHTS, ALL_RIGHTS].forEach((field, index) => give64(at + index * 8, field));
    },
    fd_filestat_get: (number, at) => describe(handle(number).entry, at),
    fd_filestat_set_size: (number, size) => truncate(handle(number).entry, Number(size)),
    fd_filestat_set_times(number, _read, written, which) {
      const {entry} = handle(number);
      if (which & SET_WRITTEN) entry.written = Number(written / 1000n);
      if (which & SET_WRITTEN_TO_NOW) entry.written = newDate();
      entry.noteChange();
    },
    fd_read: (number, at, count, read) => give32(read, pieces(at, count).reduce((sum, it) => sum + handle(number).read(it), 0)),
    fd_write(number, at, count, written) {
      const all = pieces(at, count);
      for (const piece of all) handle(number).write(piece);
      give32(written, all.reduce((sum, piece) => sum + piece.length, 0));
    },
    fd_seek(number, offset, whence, at) {
      const file = handle(number), position = [0, file.position, file.entry.size][whence] + Number(offset);
      if (!(position >= 0)) throw INVALID;
      give64(at, file.position = position);
    },
    fd_tell: (number, at) => give64(at, handle(number).position),
    fd_sync() {},
    fd_datasync() {},
    fd_close(number) {
      handle(number).close();
      handles.delete(number);
    },
    fd_readdir(number, at, length, cookie, used) {
      const folder = handle(number), into = bytes(at, length);
      // The list is kept, so that removing what has been listed skips nothing.
      if (cookie === 0n) folder.listed = [...folder.entry.children];
      let filled = 0;
      for (let index = Number(cookie); index < folder.listed.length && filled < length; index++) {
        const [name, entry] = folder.listed[index], spelt = encode(name), record = new Uint8Array(24 + spelt.length);
        new Uint32Array(record.buffer, 0, 6).set([index + 1, 0, entry.number, 0, spelt.length, kindOf(entry)]);
        record.set(spelt, 24);
        into.set(record.subarray(0, length - filled), filled);
        filled += record.length;
      }
      give32(used, Math.min(filled, length));
    },

    path_open(from, _lookup, at, length, how, _rights, _inherited, flags, opened) {
      handles.set(nextHandle, open(from, decode(bytes(at, length)), how, flags));
      give32(opened, nextHandle++);
    },
    path_filestat_get: (from, _lookup, at, length, into) => describe(find(from, at, length), into),
    path_readlink(from, at, length) {
      find(from, at, length);
      throw INVALID;
    },
    path_create_directory(from, at, length) {
      const [folder, name] = mustBeFree(locate(from, at, length));
      folder.add(name, new Entry());
    },
    path_remove_directory(from, at, length) {
      const folder = find(from, at, length);
      if (!folder.children) throw NOT_FOLDER;
      if (folder.children.size > 0) throw NOT_EMPTY;
      folder.remove();
    },
    path_unlink_file(from, at, length) {
      const file = find(from, at, length);
      if (file.children) throw IS_FOLDER;
      file.remove();
    },
    /** The console links a file only to remove its first name at once, so a copy will do. */
    path_link(from, _lookup, at, length, to, toAt, toLength) {
      const file = find(from, at, length), [folder, name] = mustBeFree(locate(to, toAt, toLength));
      folder.add(name, new Entry(file.bytes.slice(), file.written));
    },
    path_rename(from, at, length, to, toAt, toLength) {
      const moved = find(from, at, length), [folder, name] = locate(to, toAt, toLength), old = folder.children.get(name);
      if (name === "." || `${folder.path}/`.startsWith(`${moved.path}/`)) throw INVALID;
      if (old && kindOf(old) !== kindOf(moved)) throw old.children ? IS_FOLDER : NOT_FOLDER;
      if (old !== moved && old?.children?.size > 0) throw NOT_EMPTY;
      moved.remove();
      folder.add(name, moved);
    },
  };

  const answering = call => (...parameters) => {
    try {
      call(...parameters);
      return 0;
    } catch (error) {
      if (typeof error === "number") return error;
      if (error instanceof RangeError && /allocation/i.test(error.message)) return NO_SPACE;
      throw error;
    }
  };
  return new Proxy({}, {get: (_, name) => Object.hasOwn(calls, name) ? answering(calls[name]) : () => UNSUPPORTED});
}
