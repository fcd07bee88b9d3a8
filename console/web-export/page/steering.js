// Works the menus with the arrow keys or a pad.

/** A player is still pressing the game's keys when it stops, so a menu that opens by itself ignores them for this long. */
const DEAF_MS = 700;
const MENU_KEYS = {ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right"};
const SCROLLING_KEYS = /^(Arrow|Page|Home$|End$| $)/;

let deafUntil = 0;
const isDeaf = () => performance.now() < deafUntil;
const frontMenu = () => [element("question"), element("menu")].find(dialog => dialog.open);

function moveFocus(step) {
  const stops = [...frontMenu().querySelectorAll("button, input, select, summary, pre")].filter(it => it.checkVisibility());
  const here = stops.indexOf(document.activeElement);
  const next = here < 0 ? Math.min(step, 0) : (here + step) % stops.length;
  stops.at(next).focus({focusVisible: true});
}

/** Moves a slider, a number or a choice by one, and says whether the field is any of those. */
function nudge(field, step) {
  if (field.options) field.selectedIndex = (field.selectedIndex + step + field.length) % field.length;
  else if (field.type === "range" && field.step === "any") field.valueAsNumber += step * (field.max - field.min) / 10;
  else if (field.type === "range" || field.type === "number") {
    field.valueAsNumber = Math.min(Math.max(field.valueAsNumber + step, field.min || -Infinity), field.max || Infinity);
  } else return false;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
  return true;
}

/** `button` is named as on a pad. */
function steerMenu(button) {
  if (!frontMenu() || isDeaf()) return;
  const field = document.activeElement, way = button.replace("stick_", "");
  const down = {up: -1, down: 1}[way], right = {left: -1, right: 1}[way];
  if (down) moveFocus(down);
  if (right && !nudge(field, right)) moveFocus(right);
  if (button === "south") field.options ? nudge(field, 1) : field.click();
  if (button === "east") frontMenu().close();
}

function steerByKeys(isPlaying) {
  addEventListener("keydown", event => {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const field = event.target, isInMenu = frontMenu() && !isPlaying();
    const isWriting = isInMenu && (field.type === "text" || field.type === "number") && !/^(Arrow(Up|Down)|Page)/.test(event.key);
    const isPress = event.key === " " && isInMenu && field.matches("button, input, select, summary");
    // Otherwise these would scroll a page that the game is embedded in.
    if (isWriting || isPress || !SCROLLING_KEYS.test(event.key) && event.key !== "Enter") return;
    if (event.key !== "Enter") event.preventDefault();
    else if (field.type === "checkbox") field.click();
    if (isInMenu && MENU_KEYS[event.key]) steerMenu(MENU_KEYS[event.key]);
  });
}
