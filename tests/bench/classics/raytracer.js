// Small vector methods and polymorphic shapes: a ray tracer with shadows and reflections.
const ROUNDS = 54;
const SIZE = 128;

class Vector {
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y, this.z + other.z);
  }
  minus(other) {
    return new Vector(this.x - other.x, this.y - other.y, this.z - other.z);
  }
  times(other) {
    return new Vector(this.x * other.x, this.y * other.y, this.z * other.z);
  }
  scaled(by) {
    return new Vector(this.x * by, this.y * by, this.z * by);
  }
  dot(other) {
    return this.x * other.x + this.y * other.y + this.z * other.z;
  }
  magnitude() {
    return Math.sqrt(this.dot(this));
  }
  unit() {
    return this.scaled(1 / this.magnitude());
  }
}

class Ray {
  constructor(origin, direction) {
    this.origin = origin;
    this.direction = direction;
  }
  at(distance) {
    return this.origin.plus(this.direction.scaled(distance));
  }
}

class Sphere {
  constructor(center, radius, paint) {
    this.center = center;
    this.radius = radius;
    this.paint = paint;
    this.shine = 0.5;
  }
  intersect(ray) {
    const to_center = this.center.minus(ray.origin);
    const along = to_center.dot(ray.direction);
    const square = this.radius * this.radius - to_center.dot(to_center) + along * along;
    if (along < 0 || square < 0) return null;
    return {shape: this, distance: along - Math.sqrt(square)};
  }
  normal(point) {
    return point.minus(this.center).unit();
  }
  color(point) {
    return this.paint;
  }
}

class Ground {
  constructor() {
    this.up = new Vector(0, 1, 0);
    this.shine = 0.25;
  }
  intersect(ray) {
    const slope = this.up.dot(ray.direction);
    if (slope >= 0) return null;
    return {shape: this, distance: -this.up.dot(ray.origin) / slope};
  }
  normal(point) {
    return this.up;
  }
  color(point) {
    return (Math.floor(point.x) + Math.floor(point.z)) % 2 === 0
      ? new Vector(0.9, 0.9, 0.9)
      : new Vector(0.1, 0.1, 0.2);
  }
}

class Scene {
  constructor(shapes, lights) {
    this.shapes = shapes;
    this.lights = lights;
  }
  nearest(ray) {
    let best = null;
    for (const shape of this.shapes) {
      const hit = shape.intersect(ray);
      if (hit != null && hit.distance > 0.0001 && (best == null || hit.distance < best.distance)) best = hit;
    }
    return best;
  }
  trace(ray, depth) {
    const hit = this.nearest(ray);
    if (hit == null) return new Vector(0.2, 0.3, 0.5);
    const point = ray.at(hit.distance),
      normal = hit.shape.normal(point);
    let color = new Vector(0, 0, 0);
    for (const light of this.lights) {
      const toward = light.position.minus(point).unit(),
        facing = toward.dot(normal);
      if (facing > 0 && this.nearest(new Ray(point, toward)) == null) {
        color = color.plus(light.color.times(hit.shape.color(point)).scaled(facing));
      }
    }
    if (depth === 0) return color;
    const bounce = ray.direction.minus(normal.scaled(2 * normal.dot(ray.direction)));
    return color.plus(this.trace(new Ray(point, bounce), depth - 1).scaled(hit.shape.shine));
  }
}

const shapes = Array.from(
  {length: 5},
  (_, i) => new Sphere(new Vector(i * 1.7 - 3.4, 0.8, (i % 2) * 1.5), 0.8, new Vector(0.2 * i, 0.6, 0.9)),
);
shapes.push(new Ground());
const scene = new Scene(shapes, [
  {position: new Vector(-4, 6, -3), color: new Vector(0.7, 0.6, 0.5)},
  {position: new Vector(5, 4, -2), color: new Vector(0.3, 0.3, 0.6)},
]);

let total = 0;
for (let round = 0; round < ROUNDS; round++) {
  const eye = new Vector(round * 0.05, 1.5, -6);
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const color = scene.trace(new Ray(eye, new Vector(x / SIZE - 0.5, 0.3 - y / SIZE, 0.8).unit()), 3);
      total +=
        Math.floor(Math.min(color.x, 1) * 255) +
        Math.floor(Math.min(color.y, 1) * 255) +
        Math.floor(Math.min(color.z, 1) * 255);
    }
  }
}
console.log(total);
