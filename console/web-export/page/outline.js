// Unseen elements over each part of the menus, for screen readers. Where there is no WebGL, they are shown instead.
// Whatever comes from the console is set as text, never as markup.

const outlined = new Map();

function showOutline({screen, parts}) {
  const outline = element("outline"), present = new Set(parts.map(part => part.id));
  document.body.dataset.screen = outline.ariaLabel = screen;
  outline.removeAttribute("aria-activedescendant");
  for (const [id, shown] of outlined) {
    if (present.has(id)) continue;
    shown.remove();
    outlined.delete(id);
  }
  parts.forEach(({id, role, words, is_on: isOn, has_focus: hasFocus, place}, index) => {
    if (!outlined.has(id)) outlined.set(id, make("div", {id: `part-${id}`, onclick: () => tell("press", id)}));
    const shown = outlined.get(id), [left, top, width, height] = place.map(cssPixels);
    // Setting a text that has not changed would have it read out again.
    if (shown.textContent !== words) shown.textContent = words;
    Object.assign(shown, {role, ariaChecked: isOn, className: hasFocus ? "focused" : ""});
    Object.assign(shown.style, {left, top, width, height});
    if (outline.children[index] !== shown) outline.insertBefore(shown, outline.children[index] ?? null);
    if (hasFocus) outline.setAttribute("aria-activedescendant", shown.id);
  });
}
