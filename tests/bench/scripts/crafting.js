// Records as dictionaries: an inventory and recipes, keyed by the names of things.
const STUFFS = ["iron", "oak", "wool", "bone", "glass", "salt", "amber", "clay"];
const FORMS = ["scrap", "rod", "plate", "gear", "charm", "lamp"];

const items = [];
for (const stuff of STUFFS) {
  for (const form of FORMS) items.push(`${stuff} ${form}`);
}
const recipes = Object.fromEntries(
  items.map((item, i) => [item, {[items[(i + 5) % 48]]: 2, [items[(i + 11) % 48]]: 1, [items[(i + 30) % 48]]: 3}]),
);

function craft(bag, item) {
  const recipe = recipes[item];
  for (const part in recipe) {
    if ((bag[part] ?? 0) < recipe[part]) return false;
  }
  for (const part in recipe) {
    bag[part] -= recipe[part];
    if (bag[part] === 0) delete bag[part];
  }
  bag[item] = (bag[item] ?? 0) + 1;
  return true;
}

const bag = {};
let seed = 9,
  crafted = 0;
for (let turn = 0; turn < 8000000; turn++) {
  seed = (seed * 16807) % 2147483647;
  const found = items[seed % 48];
  bag[found] = (bag[found] ?? 0) + 1;
  if (craft(bag, items[turn % 48])) crafted++;
}
let held = 0;
for (const count of Object.values(bag)) held += count;
console.log(crafted, held);
