// The pause menu, and notices. Whatever comes from the game is set as text, never as markup.

const NOTICE_SECONDS = 8, MOST_NOTICES = 3;
const SITUATIONS = {
  paused: "Paused",
  ended: "The game has ended.",
  replayed: "The replay has ended.",
  crashed: "The game has stopped.",
};

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function notice(message) {
  console.warn(message);
  const notices = element("passing"), shown = notices.appendChild(make("p", {textContent: message}));
  if (notices.childElementCount > MOST_NOTICES) notices.firstChild.remove();
  setTimeout(() => shown.remove(), NOTICE_SECONDS * 1000);
}

/** Shows a notice for as long as it is true. Null takes it away. */
function standingNotice(message) {
  const shown = element("standing");
  if (message && message !== shown.textContent) console.warn(message);
  Object.assign(shown, {textContent: message, hidden: !message});
}

/** Nothing can lie over a dialog, so the notices move into the menu while it is open. */
const placeNotices = () => element(element("menu").open ? "menu-notices" : "game-notices").append(element("notices"));

/** Shows the menu that suits a state, or none. `report` says what went wrong. */
function showMenu(state, report) {
  if (!SITUATIONS[state]) return element("menu").close();
  element("heading").textContent = document.title;
  element("situation").textContent = say(SITUATIONS[state]);
  Object.assign(element("report"), {textContent: report, hidden: !report});
  element("entries").hidden = element("resume").hidden = state !== "paused";
  element("restart").classList.toggle("primary", state !== "paused");
  if (!element("menu").open) element("menu").showModal();
  placeNotices();
  // Where the game has stopped by itself, no button is under the player's fingers.
  element(state === "paused" ? "resume" : "situation").focus();
}

/** Answers whether the player agrees. */
function ask(question, yes) {
  const dialog = element("question");
  element("asked").textContent = say(question);
  element("yes").textContent = say(yes);
  element("yes").onclick = () => dialog.close("yes");
  element("no").onclick = () => dialog.close();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise(resolve => { dialog.onclose = () => resolve(dialog.returnValue === "yes"); });
}

function download(parts, name) {
  const link = make("a", {href: URL.createObjectURL(new Blob(parts)), download: name});
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Has a button ask for a file, whose bytes and name `take` hears. */
function offerFile(button, field, take) {
  element(button).onclick = () => element(field).click();
  element(field).onchange = async ({target}) => {
    const [file] = target.files, bytes = new Uint8Array(await file.arrayBuffer());
    target.value = "";
    take(bytes, file.name);
  };
}

/** Adds a setting to the menu. `change` hears each value that it takes. Gives a function that shows another. */
function addSetting({title, kind, min, max, choices}, value, change) {
  const isNumber = kind === "number" || kind === "integer";
  const property = kind === "logical" ? "checked" : isNumber ? "valueAsNumber" : "value";
  const field = make(kind === "choice" ? "select" : "input");
  if (kind === "choice") field.append(...choices.map(choice => new Option(choice, choice)));
  if (kind === "logical") field.type = "checkbox";
  if (isNumber) {
    const type = min !== null && max !== null ? "range" : "number";
    Object.assign(field, {type, min: min ?? "", max: max ?? "", step: kind === "integer" ? 1 : "any", required: true});
  }
  field[property] = value;
  // A field's value is always a text, and a choice may be a number.
  const chosen = () => kind === "choice" ? choices[field.selectedIndex] : field[property];
  field.addEventListener("change", () => field.reportValidity() && change(chosen()));
  const figure = make("output", {hidden: field.type !== "range"});
  field.oninput = () => { figure.value = Math.round(field.valueAsNumber * 100) / 100; };
  field.oninput();
  element("settings").appendChild(make("label", {textContent: title})).append(figure, field);
  return shown => {
    field[property] = shown;
    field.oninput();
  };
}

function listBindings() {
  const label = key => key.replace(/^(Key|Digit|Arrow)/, "").replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  for (const {title, controls} of game.actions) {
    const players = controls.map(own => own.filter(control => !/^(pad:|mouse_)/.test(control)).map(label).join(", "));
    while (players.at(-1) === "") players.pop();
    if (players.length === 0) continue;
    const keys = players.length === 1 ? players[0] : players.map((own, seat) => `${seat + 1}: ${own || "-"}`).join(" · ");
    element("bindings").append(make("dt", {textContent: title}), make("dd", {textContent: keys}));
  }
}

/** Shows the game's own entries, each an `[id, label]`. `choose` hears the id of one that is pressed. */
function listEntries(entries, choose) {
  element("entries").replaceChildren(...entries.map(([id, label]) => make("button", {textContent: label, onclick: () => choose(id)})));
}
