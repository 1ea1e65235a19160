import { materials, Scene } from "../../src/index.ts";
import {
  aboveFloor,
  apart,
  builtToLength,
  finite,
  G,
  gainsNoEnergy,
  keepsLength,
  notThrough,
  outsideShape,
} from "./checks.mjs";
import { lengthOf, sum } from "./geometry.mjs";

const CARDS = materials();

/** What the manual says of a rod of this material and size. `bending` is its bending length. */
export function propertiesOf({ material, radius, length }) {
  const { density, youngs, bend_youngs = youngs, yield_stress } = CARDS[material];
  const area = Math.PI * radius ** 2;
  const [perMetre, EA, EI] = [density.value * area, youngs.value * area, (bend_youngs.value * area * radius ** 2) / 4];
  return {
    youngs: youngs.value,
    perMetre,
    EA,
    EI,
    weight: perMetre * length * G,
    bending: Math.cbrt(EI / (perMetre * G)),
    // A working load: a stretch of 1 %, or a quarter of the yield stress.
    safeLoad: Math.min(0.01 * EA, ((yield_stress?.value ?? Infinity) * area) / 4),
  };
}

/** Builds a scene through the public interface, and keeps its own account of it for the checks. */
export class Stage {
  scene = new Scene();
  rods = [];
  shapes = [];
  attachments = [];
  hasFloor = false;

  /** Fills the scene with a fluid. Call it before anything is added. */
  flood(fluid) {
    this.scene = new Scene({ fluid });
  }

  floor() {
    this.scene.add_ground();
    this.hasFloor = true;
  }

  rod(name, { material, radius, length }, options) {
    this.scene.add_rod(name, { material, radius, ...(options.points ? {} : { length }), ...options });
    const cable = { material, radius, length: options.points ? lengthOf(options.points) : length };
    const rod = { name, ...cable, ...propertiesOf(cable), ...options };
    this.rods.push(rod);
    return rod;
  }

  /** A hollow shape brings its own `distance`, from a point in its frame. */
  shape(kind, name, options, distance) {
    this.scene[`add_${kind}`](name, options);
    const shape = { kind, name, ...options, distance };
    this.shapes.push(shape);
    return shape;
  }

  /** A fixed cylinder along y. */
  bar(name, radius, pos, height = 2) {
    return this.shape("cylinder", name, { radius, height, pos, rpy: [Math.PI / 2, 0, 0], static: true });
  }

  attach(name, options) {
    this.scene.attach(name, options);
    this.attachments.push(name);
  }

  get moving() {
    return { rods: this.rods, bodies: this.shapes.filter(({ mass }) => mass) };
  }

  /** What holds in any scene. `tensionOf(rod)` bounds a rod's tension. */
  commonChecks(tensionOf) {
    const solids = this.shapes.filter(({ collide }) => collide !== false);
    return [
      finite(),
      ...this.rods.flatMap((rod, i) => [
        builtToLength(rod),
        keepsLength(rod, tensionOf(rod)),
        ...(this.hasFloor ? [aboveFloor(rod)] : []),
        ...solids.map((shape) => outsideShape(rod, shape)),
        ...solids.filter(({ kind }) => kind === "cylinder").map((bar) => notThrough(rod, bar)),
        ...this.rods.slice(0, i).map((other) => apart(rod, other)),
      ]),
    ];
  }

  /** What holds when nothing is driven, nothing can fall by more than `fall`, and bends have `stored` joules. */
  passiveChecks(fall, stored = 0) {
    const { rods, bodies } = this.moving;
    const weight =
      sum(rods.map(({ weight, tip }) => weight + G * (tip?.mass ?? 0))) + G * sum(bodies.map(({ mass }) => mass));
    // As if all that energy went into stretching one rod.
    const tensionOf = ({ EA, length }) => 2 * weight + Math.sqrt((2 * (weight * fall + stored) * EA) / length);
    return [...this.commonChecks(tensionOf), gainsNoEnergy(this.moving, () => stored)];
  }
}
