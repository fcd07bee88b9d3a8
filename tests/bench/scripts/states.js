// Branches on texts: villagers in a state machine, who post events to a queue.
const villagers = Array.from({length: 400}, (_, id) => ({
  id,
  state: "idle",
  timer: id % 20,
  hunger: id % 50,
  wood: 0,
  x: id % 64,
}));
let events = [],
  stock = 0,
  meals = 0;

function enter(villager, state, timer) {
  villager.state = state;
  villager.timer = timer;
}

function think(villager) {
  const state = villager.state;
  villager.hunger++;
  if (state === "idle") {
    if (--villager.timer > 0) return;
    if (villager.hunger > 120) enter(villager, "eat", 6);
    else enter(villager, "walk", 0);
  } else if (state === "walk") {
    if (++villager.x >= 40) enter(villager, "chop", 10 + (villager.id % 5));
  } else if (state === "chop") {
    villager.wood++;
    if (--villager.timer === 0) enter(villager, "carry", 0);
  } else if (state === "carry") {
    villager.x -= 2;
    if (villager.x > 0) return;
    events.push({type: "deliver", amount: villager.wood});
    villager.wood = 0;
    enter(villager, "idle", 8);
  } else if (state === "eat" && --villager.timer === 0) {
    events.push({type: "meal", who: villager});
    enter(villager, "idle", 3);
  }
}

for (let tick = 0; tick < 86000; tick++) {
  for (const villager of villagers) think(villager);
  for (const event of events) {
    if (event.type === "deliver") {
      stock += event.amount;
    } else {
      event.who.hunger = 0;
      meals++;
    }
  }
  events = [];
}
console.log(stock, meals);
