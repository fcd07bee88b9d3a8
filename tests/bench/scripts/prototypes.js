// Methods through prototypes: three kinds of creature share a base and override parts of it.
class Creature {
  constructor(x, y) {
    this.x = x;
    this.y = y;
    this.hp = 10;
    this.deaths = 0;
  }
  move(dx, dy) {
    this.x = (this.x + dx + 320) % 320;
    this.y = (this.y + dy + 180) % 180;
  }
  hurt(amount) {
    this.hp -= Math.max(amount - this.armor(), 1);
    if (this.hp <= 0) this.revive();
  }
  revive() {
    this.hp = this.full;
    this.deaths++;
  }
  armor() {
    return 0;
  }
  update(tick) {
    this.move(1, 0);
  }
}
class Bat extends Creature {
  full = 10;
  update(tick) {
    this.move((tick % 3) - 1, 2);
  }
}
class Knight extends Creature {
  full = 40;
  armor() {
    return 3;
  }
}
class Slime extends Creature {
  full = 25;
  update(tick) {
    if (tick % 4 === 0) this.move(-2, -1);
    if (this.hp < this.full) this.hp++;
  }
}

const kinds = [Bat, Knight, Slime];
const creatures = Array.from({length: 600}, (_, i) => new kinds[i % 3](i % 320, i % 180));

for (let tick = 0; tick < 28000; tick++) {
  for (const creature of creatures) {
    creature.update(tick);
    if (creature.x < 100) creature.hurt(5);
  }
}
let total = 0;
for (const creature of creatures) total += creature.x + creature.y + creature.hp + creature.deaths;
console.log(total);
