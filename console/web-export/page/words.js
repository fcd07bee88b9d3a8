// The player's language, the page's own words in it, and text that comes from an input method.

const phrases = game.phrases[navigator.language.split("-")[0]];
const say = text => phrases && Object.hasOwn(phrases, text) ? phrases[text] : text;

function translatePage() {
  if (!phrases) return;
  document.documentElement.lang = navigator.language;
  for (const part of document.querySelectorAll("button, summary, #loading, .words")) {
    for (const node of part.childNodes) if (node.nodeType === Node.TEXT_NODE) node.data = say(node.data);
    for (const property of ["title", "ariaLabel"]) if (part[property]) part[property] = say(part[property]);
  }
}

/**
 * An input method works only in a text field, so an unseen one has the focus while the game reads what is typed.
 * Gives a function to call after each frame.
 */
function followTyping(engine, isPlaying) {
  const field = element("typing");
  function type(text) {
    engine.hand("").compose();
    engine.hand(text).type_text();
    field.value = "";
  }
  field.addEventListener("compositionupdate", event => engine.hand(event.data).compose());
  field.addEventListener("compositionend", event => type(event.data));
  // A paste, or a keyboard on the screen. Ordinary keys are taken before they come here.
  field.addEventListener("input", event => event.isComposing || type(field.value));

  return () => {
    if (!isPlaying() || !engine.is_typing()) return void field.blur();
    const box = element("screen").getBoundingClientRect(), zoom = box.width / game.width;
    const within = (at, size) => Math.min(Math.max(at, 0), size) * zoom;
    field.style.left = `${box.left + within(engine.caret(0), game.width)}px`;
    field.style.top = `${box.top + within(engine.caret(1), game.height)}px`;
    // A page that is embedded in another must not take the focus from it.
    if (document.hasFocus()) field.focus({preventScroll: true});
  };
}
