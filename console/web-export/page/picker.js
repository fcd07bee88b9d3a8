// How files come in, by a drop or the browser's picker, and go out as downloads.

const INBOX = "/inbox", PROJECTS = "/home/workshop", DOWNLOADS = "/downloads";
const MOST_PICKED_BYTES = 512 << 20, MOST_PICKED_FILES = 20_000;
const TOO_MUCH = "That is more than a browser can take: at most 512 MiB, in 20,000 files.";
const NO_FOLDERS = "A page that is opened from the disk cannot read a dropped folder. Drop a zip or a cart.";

/** `files` has each with its path, and all those start with one name. Gives where that now is. */
async function copyIn(files, folder) {
  const size = files.reduce((sum, [, file]) => sum + file.size, 0);
  if (size > MOST_PICKED_BYTES || files.length > MOST_PICKED_FILES) throw new Error(TOO_MUCH);
  if (files.length === 0) throw new Error("There are no files in it.");
  const read = await Promise.all(files.map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())]));
  const name = namesIn(files[0][0])[0];
  // An unsigned package is known by its path, and a file's name alone must not get it another's grants and saves.
  if (folder === INBOX) folder += `/${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  let top = `${folder}/${name}`;
  for (let number = 2; entryAt(top); number++) top = `${folder}/${name}-${number}`;
  for (const [path, bytes] of read) putFile([top, ...namesIn(path).slice(1)].join("/"), bytes);
  return top;
}

const isUnhidden = path => !namesIn(path).slice(1).some(name => name.startsWith("."));

async function filesBeneath(dropped, found = []) {
  if (found.length > MOST_PICKED_FILES || !isUnhidden(dropped.fullPath)) return found;
  if (dropped.isFile) found.push([dropped.fullPath, await new Promise(dropped.file.bind(dropped))]);
  // A folder is listed a hundred at a time.
  for (const reader = dropped.isDirectory && dropped.createReader(); reader;) {
    const some = await new Promise(reader.readEntries.bind(reader));
    if (some.length === 0) break;
    for (const entry of some) await filesBeneath(entry, found);
  }
  return found;
}

/** Gives the picker's device. */
function followFiles() {
  const field = element("picker"), refuse = error => tell("warning", error.name === "EncodingError" ? NO_FOLDERS : error.message);
  let destination = INBOX, chosen = "";

  addEventListener("dragover", event => {
    event.preventDefault();
    tell("hover", true);
  });
  addEventListener("dragleave", () => tell("hover", false));
  addEventListener("drop", event => {
    event.preventDefault();
    tell("hover", false);
    for (const item of [...event.dataTransfer.items].filter(it => it.kind === "file")) {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      const listed = entry?.isDirectory ? filesBeneath(entry) : Promise.resolve([[file.name, file]]);
      listed.then(files => copyIn(files, INBOX)).then(path => tell("drop", path), refuse);
    }
  });

  field.onchange = () => {
    const files = [...field.files].map(file => [file.webkitRelativePath || file.name, file]).filter(([path]) => isUnhidden(path));
    field.value = "";
    copyIn(files, destination).then(path => {
      chosen = path;
      tell("picked");
    }, refuse);
  };
  function ask(kind) {
    [chosen, destination, field.webkitdirectory] = ["", kind === "project" ? PROJECTS : INBOX, kind !== "file"];
    field.click();
  }
  function takeChosen() {
    const path = chosen;
    chosen = "";
    return path;
  }
  return {picker: device(bytes => ask(decode(bytes)), takeChosen)};
}

/** These stay whole until the next, since the console goes on to say how large they are. Then only their names are taken. */
let lastDownloads = [];

function handOutDownloads() {
  const fresh = [...makeFolder(DOWNLOADS).children.values()].filter(file => !file.children && changedPaths.has(file.path));
  if (fresh.length === 0) return;
  lastDownloads.filter(file => !fresh.includes(file)).forEach(file => Object.assign(file, {room: new Uint8Array(), size: 0}));
  for (const file of lastDownloads = fresh) {
    changedPaths.delete(file.path);
    const link = make("a", {href: URL.createObjectURL(new Blob([file.bytes])), download: file.name});
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
