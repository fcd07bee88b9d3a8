// Passes on keys, typed text and the clipboard. What a key does is the console's business.

/** The code of a key that an input method has taken. */
const INPUT_METHOD_KEY = 229;
const TYPED_KEYS = {Enter: "\n", Backspace: "\b"};
const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
/** With Control or Command, these stay the browser's, but for those that the workshop has a use for. */
const WORKSHOP_SHORTCUTS = /^[rntw]$/i;
const BROWSER_SHORTCUTS = /^[lnrtwq\d+=-]$|^(Tab|Page)/i, CLIPBOARD_SHORTCUTS = /^Key[CXV]$/;
/** A keyboard on the screen says nothing of Backspace unless there is something to delete. */
const FILLER = " ";

let toldModifiers = "";

function tellModifiers({altKey: alt, ctrlKey: ctrl, shiftKey: shift, metaKey}) {
  const modifiers = {alt, ctrl, shift, command: IS_MAC ? metaKey : ctrl};
  if (toldModifiers !== (toldModifiers = JSON.stringify(modifiers))) tell("modifiers", modifiers);
}

/** `answer()` has the console hear at once. Gives its devices, and a function that puts the input method at a caret. */
function followKeyboard(answer) {
  const held = new Map(), field = element("typing");
  const tellKey = (code, key, down, repeat = false, text = null) => tell("key", {code, key, down, repeat, text});
  let copied = null;

  function release(code, key = held.get(code)) {
    if (held.delete(code)) tellKey(code, key, false);
  }

  addEventListener("keydown", event => {
    const {code, key, repeat} = event, isPlaying = document.body.dataset.state === "playing";
    if (!isAwake() || event.isComposing || event.keyCode === INPUT_METHOD_KEY || key === "F11") return;
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph") && !(event.altKey && event.ctrlKey);
    tellModifiers(event);
    // On a Mac no key is heard to come up while Command is down, so none may be held then.
    if (event.metaKey) [...held.keys()].filter(it => !it.startsWith("Meta")).forEach(it => release(it));
    if (isShortcut && !isPlaying && CLIPBOARD_SHORTCUTS.test(code)) return;

    const text = isShortcut ? null : TYPED_KEYS[key] ?? ([...key].length === 1 ? key : null);
    tellKey(code, key, true, repeat, text);
    held.set(code, key);
    if (event.metaKey && !code.startsWith("Meta")) release(code);
    // Shift and Tab are the way out of the page. Anything else would scroll a site that it is embedded in.
    const isKept = isShortcut && (BROWSER_SHORTCUTS.test(key) || CLIPBOARD_SHORTCUTS.test(code));
    const isBrowsers = isKept && !(status.is_workshop && WORKSHOP_SHORTCUTS.test(key)) || key === "F12" && isPlaying;
    if (!isBrowsers && !(isPlaying && key === "Tab" && event.shiftKey)) event.preventDefault();
    answer();
  });
  addEventListener("keyup", event => {
    tellModifiers(event);
    release(event.code);
  });
  addEventListener("blur", () => {
    [...held.keys()].forEach(code => release(code));
    tellModifiers({altKey: false, ctrlKey: false, shiftKey: false, metaKey: false});
  });

  for (const kind of ["copy", "cut"]) {
    document.addEventListener(kind, event => {
      if (!isAwake()) return;
      copied = event.clipboardData;
      tell(kind);
      answer();
      copied = null;
      event.preventDefault();
    });
  }
  document.addEventListener("paste", event => {
    tell("paste", event.clipboardData.getData("text/plain"));
    event.preventDefault();
  });

  function copy(text) {
    if (copied) copied.setData("text/plain", text);
    // A page that is not served securely has no clipboard of its own.
    else (navigator.clipboard?.writeText(text) ?? Promise.reject()).catch(() => prompt(say("Copy this"), text));
  }

  const refill = () => field.value = FILLER;
  field.addEventListener("compositionupdate", event => tell("compose", event.data));
  field.addEventListener("compositionend", event => {
    tell("commit", event.data);
    refill();
  });
  // A keyboard on the screen. Ordinary keys are taken before they come here.
  field.addEventListener("input", event => {
    if (event.isComposing) return;
    if (field.value === "") [true, false].forEach(down => tellKey("Backspace", "Backspace", down, false, "\b"));
    else if (field.value !== FILLER) tell("commit", field.value.slice(FILLER.length));
    refill();
  });

  /** An input method works only in a text field, so an unseen one has the focus while there is a caret. */
  function placeCaret(caret) {
    const [focused, other] = caret ? [field, element("outline")] : [element("outline"), field];
    if (caret) Object.assign(field.style, {left: cssPixels(caret[0]), top: cssPixels(caret[1])});
    // A page that is embedded in another must not take the focus from it.
    if (!document.hasFocus() || !isAwake() || ![other, document.body].includes(document.activeElement)) return;
    refill();
    focused.focus({preventScroll: true});
  }

  return {devices: {clipboard: device(bytes => copy(decode(bytes)))}, placeCaret};
}
