// Added to the end of the site's script. It works the console as a player would, and times it.

const MEASURED_SECONDS = 8;
const report = (label, ...cells) => console.log(`probe ${label}: ${cells.join("|")}`);
const nextFrame = () => new Promise(requestAnimationFrame);

async function until(condition) {
  for (const began = performance.now(); !condition(); await nextFrame()) {
    if (performance.now() > began + 30_000) throw new Error(`${condition} in ${element("outline").textContent}`);
  }
}

async function pick(words) {
  const control = () => [...outlined.values()].find(it => it.role !== "note" && it.textContent.startsWith(words));
  await until(control);
  control().click();
  await after(200);
}

async function tap(code, text = null) {
  for (const down of [true, false]) {
    tell("key", {code, key: text ?? code, down, repeat: false, text});
    await after(40);
  }
}

/** What each of the page's frames took. */
let frames = [], picturesShown = 0;
const [askForFrame, putPicture] = [requestAnimationFrame, CanvasRenderingContext2D.prototype.putImageData];
CanvasRenderingContext2D.prototype.putImageData = function (...parts) {
  picturesShown++;
  putPicture.apply(this, parts);
};
window.requestAnimationFrame = work => askForFrame(time => {
  const began = performance.now();
  work(time);
  if (work.name === "animate") frames.push(performance.now() - began);
});

/** Once it has been played, the library has a state to go on from, which the desktop's takes the place of. */
async function measureGame(name, title, begin) {
  tell("link", `play=${name}`);
  await until(() => document.body.dataset.state === "playing");
  await after(300);
  await tap("Escape");
  await pick("Library");
  const folder = [...entryAt("/home/states").children.values()].find(it => it.name.startsWith(name));
  putFile(`${folder.path}/continue.state`, new Uint8Array(await (await fetch(`${name}.state`)).arrayBuffer()));
  await pick(title);
  await pick("Continue");
  if (document.body.dataset.screen.includes("?")) await pick("Load");
  await until(() => document.body.dataset.state === "playing");
  await after(1000);
  await begin();
  const began = performance.now();
  [frames, picturesShown] = [[], 0];
  await after(MEASURED_SECONDS * 1000);
  const rate = picturesShown / (performance.now() - began) * 1000, times = frames.toSorted((a, b) => a - b);
  const mean = times.reduce((sum, time) => sum + time) / times.length;
  report(title, rate.toFixed(1), mean.toFixed(2), times[Math.floor(times.length * 0.99)].toFixed(1));
  tell("focus", false);
  await pick("Library");
}

const hold = code => () => tell("key", {code, key: code, down: true, repeat: false});

async function moveAgainstTheHardestRival() {
  await tap("Escape");
  await pick("Settings");
  while (!element("outline").textContent.includes("ruthless")) await tap("ArrowRight");
  for (const code of ["Escape", "Escape", "KeyZ", "ArrowRight", "ArrowRight", "KeyZ"]) await tap(code);
}

async function measureEdits() {
  await pick("New game");
  await pick("Stars");
  await tap("KeyX", "x");
  await tap("Enter");
  await until(() => status.is_workshop);
  const file = [...entryAt(PROJECTS).children.values()][0].children.get("main.ce"), source = decode(file.bytes), times = [];
  const brush = element("screen").getContext("2d"), corner = () => brush.getImageData(300, 170, 1, 1).data.join();
  const command = key => {
    tellModifiers({ctrlKey: true, metaKey: false, altKey: false, shiftKey: false});
    for (const down of [true, false]) tell("key", {code: `Key${key.toUpperCase()}`, key, down, repeat: false});
    tellModifiers({ctrlKey: false, metaKey: false, altKey: false, shiftKey: false});
  };
  for (let colour = 2; colour <= 8; colour++) {
    command("a");
    tell("paste", source.replace("clear(1)", `clear(${colour})`));
    await after(1000);
    const [before, began] = [corner(), performance.now()];
    command("s");
    await until(() => corner() !== before);
    times.push(performance.now() - began);
  }
  times.sort((a, b) => a - b);
  report("a saved edit, ms (median, worst)", times[3].toFixed(0), times.at(-1).toFixed(0));
}

try {
  await until(() => document.body.dataset.screen === "Library");
  report("library shown, ms", performance.now().toFixed(0));
  report("game", "frames/s", "mean ms", "99th ms");
  await measureGame("moth", "Moth", hold("ArrowRight"));
  await measureGame("wick", "Wick", hold("ArrowRight"));
  await measureGame("husk", "Husk", hold("KeyZ"));
  await measureGame("pond", "Pond", moveAgainstTheHardestRival);
  await measureEdits();
  console.log("probe done");
} catch (error) {
  console.log(`probe failed: ${error}`);
}
