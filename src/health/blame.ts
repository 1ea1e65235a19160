/**
 * Finds the objects that a flag concerns, and notes them in the world's health record. The solver names the worst pair or
 * rod of the period. When a flag rises, the state that raised it is searched for the others.
 */
import { distance, norm, vec3At } from "../math/vec3.ts";
import { Body, type ReadoutLayout } from "../model/readout.ts";
import type { Geometry, Model } from "../model/types.ts";
import { objectFinder, type Evidence } from "./evidence.ts";
import { Flag } from "./flags.ts";
import { FAIL_OVERLAP, HealthRecord, START_OVERLAP, WARN_OVERLAP } from "./monitor.ts";
import { Diagnostic } from "./vitals.ts";

const OVERLAPS = [
  [Flag.START_PEN, START_OVERLAP],
  [Flag.PEN_WARN, WARN_OVERLAP],
  [Flag.PEN_FAIL, FAIL_OVERLAP],
] as const;
const OVERLAPPING = Flag.START_PEN | Flag.PEN_WARN | Flag.PEN_FAIL;
const NONFINITE = Flag.NONFINITE_Q | Flag.NONFINITE_QD;
/** An object shares the blame if its speed, energy or strain is at least this fraction of the worst. */
const SHARE = 0.5;
/** MuJoCo's limits allow a body this many radians of turn for each metre of travel. */
const TURN_PER_TRAVEL = Math.PI;

/** A segment or a body that forces move: its object, where its block starts in the readout, and its mass in kg. */
type Part = [object: number, at: number, mass: number];

function halfThickness(geometry: Geometry): number {
  if (geometry.kind === "box") return Math.min(...geometry.halfExtents);
  if (geometry.kind === "cylinder") return Math.min(geometry.radius, geometry.halfHeight);
  return "radius" in geometry ? geometry.radius : Infinity;
}

export class Blame {
  readonly #model: Model;
  readonly #layout: ReadoutLayout;
  readonly #evidence: Evidence;

  constructor(model: Model, layout: ReadoutLayout, evidence: Evidence) {
    this.#model = model;
    this.#layout = layout;
    this.#evidence = evidence;
  }

  /** Call it after a judgement, with the flags from `before` it, while the engine holds the state that was judged. */
  assign(health: Float64Array, before: number, vitals: Float64Array): void {
    const flags = health[HealthRecord.FLAGS] & ~(before & Flag.START_PEN);
    if (flags === 0) return;
    const blame = (objects: Iterable<number>, mask: number): void => {
      for (const object of objects) if (object >= 0) health[HealthRecord.SIZE + object] |= flags & mask;
    };
    const named = (at: number, count: number): number[] => Array.from(vitals.subarray(at, at + count), (n) => n - 1);
    blame(named(Diagnostic.DEEPEST_PAIR, 2), OVERLAPPING);
    blame(named(Diagnostic.CROSSED_PAIR, 2), Flag.TUNNEL);
    blame(named(Diagnostic.TROUBLED, 1), Flag.UNCONVERGED | NONFINITE);

    const risen = flags & ~before;
    if (risen & OVERLAPPING) {
      const overlaps = this.#overlaps();
      for (const [flag, limit] of OVERLAPS)
        blame(
          overlaps.flatMap(({ pair, ratio }) => (ratio > limit ? pair : [])),
          flag,
        );
    }
    if (risen & Flag.JOINT_FAIL) blame(this.#tornApart(), Flag.JOINT_FAIL);
    if (risen & Flag.SPEED_FAIL) blame(this.#fastest(), Flag.SPEED_FAIL);
    if (risen & NONFINITE && vitals[Diagnostic.TROUBLED] === 0) blame(this.#fastest(), NONFINITE);
    if (risen & Flag.ENERGY_JUMP) blame(this.#mostEnergetic(), Flag.ENERGY_JUMP);
  }

  /** Each contact's objects, and its depth over the thinner one's radius. A robot counts as thick. */
  #overlaps(): { pair: number[]; ratio: number }[] {
    const { rods, shapes, objects } = this.#model;
    const objectOf = objectFinder(this.#model);
    const thickness = objects.map(() => Infinity);
    for (const { object, geometry } of shapes) thickness[object] = halfThickness(geometry);
    const radii = new Map(rods.map(({ object, radius }) => [object, radius]));
    const radiusOf = (body: string): number =>
      radii.get(objectOf(body))?.[Number(body.split("/")[1])] ?? thickness[objectOf(body)] ?? Infinity;
    return this.#evidence.contacts().map(({ a, b, depth }) => {
      return { pair: [a, b].map(objectOf), ratio: depth / Math.min(radiusOf(a), radiusOf(b)) };
    });
  }

  /** The most strained rods, and what holds them. */
  #tornApart(): number[] {
    const { rods, attachments, bodies, objects } = this.#model;
    const readout = this.#evidence.readout();
    const strains = objects.map(() => 0);
    rods.forEach(({ object, restLength }, index) => {
      const node = (i: number): [number, number, number] => vec3At(readout, this.#layout.rods[index].points + 3 * i);
      restLength.forEach((rest, i) => {
        strains[object] = Math.max(strains[object], Math.abs(Math.log(distance(node(i), node(i + 1)) / rest)));
      });
    });
    const torn = worstOf(strains);
    const holders = attachments.filter(({ rod }) => torn.includes(rods[rod]?.object));
    return [...torn, ...holders.map(({ body }) => bodies[body]?.object ?? -1)];
  }

  #fastest(): number[] {
    const readout = this.#evidence.readout();
    const speeds = this.#model.objects.map(() => 0);
    for (const [object, at] of this.#parts()) {
      const [travel, turn] = [Body.VEL, Body.ANGVEL].map((part) => norm(vec3At(readout, at + part)));
      speeds[object] = Math.max(speeds[object], travel, turn / TURN_PER_TRAVEL);
    }
    return worstOf(speeds);
  }

  #mostEnergetic(): number[] {
    const readout = this.#evidence.readout();
    const energies = this.#model.objects.map(() => 0);
    for (const [object, at, mass] of this.#parts())
      energies[object] += mass * norm(vec3At(readout, at + Body.VEL)) ** 2;
    return worstOf(energies);
  }

  #parts(): Part[] {
    const { rods, shapes, bodies, robots } = this.#model;
    const bodyAt = (body: number): number => this.#layout.bodies + Body.SIZE * body;
    return [
      ...rods.flatMap(({ object, restLength, massPerLength }, index) =>
        Array.from(restLength, (length, i): Part => {
          return [object, this.#layout.rods[index].segments + Body.SIZE * i, length * massPerLength[i]];
        }),
      ),
      ...shapes
        .filter(({ body }) => bodies[body].kind === "free")
        .map(({ object, body, mass }): Part => [object, bodyAt(body), mass]),
      ...robots.flatMap(({ object, firstBody, links }) =>
        links.map(({ mass }, i): Part => [object, bodyAt(firstBody + i), mass]),
      ),
    ];
  }
}

/** The objects whose scores are near the highest. A score that is no number is the highest of all. */
function worstOf(scores: number[]): number[] {
  const ranked = scores.map((score) => (Number.isNaN(score) ? Infinity : score));
  const worst = ranked.reduce((a, b) => Math.max(a, b), 0);
  return ranked.flatMap((score, object) => (score > 0 && score >= SHARE * worst ? object : []));
}
