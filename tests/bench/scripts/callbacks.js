// Built-ins that call back: questions about a party of units, asked with filter, map, reduce and find.
const units = Array.from({length: 300}, (_, id) => ({id, team: id % 3, hp: 20 + (id % 50), x: (id * 17) % 320}));

let total = 0;
for (let turn = 0; turn < 52000; turn++) {
  const team = turn % 3,
    centre = turn % 320;
  const foes = units.filter(unit => unit.team !== team);
  const distances = foes.map(unit => Math.abs(unit.x - centre));
  total += distances.reduce((sum, distance) => sum + distance, 0);
  total += Math.max(foes.findIndex(unit => unit.x > centre && unit.hp > 60), 0);
  if (foes.every(unit => unit.hp > 0)) total++;
  if (distances.some(distance => distance === 0)) total++;
  foes.forEach(unit => {
    unit.hp = (unit.hp % 70) + 1;
  });
}
console.log(total);
