/**
 * Watches for a rod at its default segment count that a load bends too sharply round a shape. Each of its corners then
 * catches on the shape in turn, with several times the true force.
 *
 * Under the tension T, a continuous rod that turns by θ round a shape of radius R bends to the radius
 *
 *   ρ = max(R + r, sqrt(EI / T) / (2 sin(θ/4)))
 *
 * The second is the elastica's, for an edge. Segments of a fifth of ρ run smoothly.
 */
import { quatAt, rotate } from "../math/quat.ts";
import { dot, norm, normalize, subtract, vec3At, type Vec3 } from "../math/vec3.ts";
import { Param } from "../model/params.ts";
import { Body, Kink, type ReadoutLayout } from "../model/readout.ts";
import type { Model } from "../model/types.ts";
import { objectFinder, type Evidence, type Touch } from "./evidence.ts";
import { HealthRecord } from "./monitor.ts";

/** The seconds between two looks, and how many must see a kink, so that a passing blow is none. */
const LOOK_EVERY = 0.05;
export const MIN_SIGHTINGS = 4;
/** A rod is under load when its tension is this many times its own weight. */
const LOADED = 1.2;
/** A joint that turns by more than this many radians catches on an edge. On a round shape it takes twice that. */
const SHARP_TURN = 0.3;
/** The turn in radians that the advised segments take, and the shortest of them in radii. */
const SMOOTH_TURN = 0.2;
const SHORTEST_SEGMENT = 0.25;
/** A contact makes a bend if it takes this fraction of the tensions' pull into that bend. */
const BEARING = 0.1;
/** A normal within this cosine of square to a cylinder's axis is on its side, and not on its rim. */
const SIDE_COSINE = 0.05;

/** A sharp, loaded joint. `tension` is the lesser of its two sides', in newtons, since a snag inflates the other. */
interface Bend {
  joint: number;
  turn: number;
  tension: number;
}

export class KinkWatch {
  readonly #model: Model;
  readonly #layout: ReadoutLayout;
  readonly #evidence: Evidence;
  readonly #objectOf: (body: string) => number;
  /** The indices of the rods to watch, and the periods between two looks. */
  readonly #rods: number[];
  readonly #every: number;

  constructor(model: Model, layout: ReadoutLayout, evidence: Evidence) {
    const { rods, shapes, robots, dt } = model;
    const solids = robots.length > 0 || shapes.some(({ collide, geometry }) => collide && geometry.kind !== "plane");
    this.#model = model;
    this.#layout = layout;
    this.#evidence = evidence;
    this.#objectOf = objectFinder(model);
    this.#rods = rods.flatMap(({ defaultCount }, index) => (solids && defaultCount ? index : []));
    this.#every = Math.max(1, Math.round(LOOK_EVERY / dt));
  }

  isDue(period: number): boolean {
    return this.#rods.length > 0 && period % this.#every === 0;
  }

  /** Adds what it sees now to the world's health record. */
  look(health: Float64Array, params: Float64Array): void {
    const { rods, objects } = this.#model;
    const readout = this.#evidence.readout();
    let contacts: Touch[] | undefined;
    for (const index of this.#rods) {
      const own = params.subarray(Param.SIZE * rods[index].object);
      const record = health.subarray(HealthRecord.SIZE + objects.length + Kink.SIZE * index);
      let most = 0;
      for (const bend of this.#sharpBends(index, readout, own)) {
        const found = this.#judge(index, bend, readout, own, (contacts ??= this.#evidence.contacts()));
        if (!found) continue;
        most = Math.max(most, found.wanted);
        if (bend.turn > record[Kink.TURN]) record.set([bend.turn, found.object], Kink.TURN);
      }
      record[Kink.SIGHTINGS] += Number(most > 0);
      record[Kink.WANTED] += most;
    }
  }

  #tangent(index: number, segment: number, readout: Float64Array): Vec3 {
    const { segments, closed } = this.#model.rods[index];
    const within = closed ? (segment + segments) % segments : Math.min(Math.max(segment, 0), segments - 1);
    const at = this.#layout.rods[index].points + 3 * within;
    return normalize(subtract(vec3At(readout, at + 3), vec3At(readout, at)));
  }

  /** The angle between two segments, in radians. */
  #turn(index: number, from: number, to: number, readout: Float64Array): number {
    return Math.acos(
      Math.max(-1, Math.min(1, dot(this.#tangent(index, from, readout), this.#tangent(index, to, readout)))),
    );
  }

  #sharpBends(index: number, readout: Float64Array, params: Float64Array): Bend[] {
    const { segments, restLength, massPerLength } = this.#model.rods[index];
    const tensions = readout.subarray(this.#layout.rods[index].tension);
    let mass = 0;
    for (let i = 0; i < segments; i++) mass += restLength[i] * massPerLength[i];
    const load = LOADED * mass * params[Param.MASS_SCALE] * norm(this.#model.gravity);
    const bends: Bend[] = [];
    for (let joint = 1; joint < segments; joint++) {
      const before = tensions[Math.max(joint - 2, 0)];
      const after = tensions[Math.min(joint + 1, segments - 1)];
      if (Math.max(before, after) <= load || Math.min(before, after) <= 0) continue;
      const turn = this.#turn(index, joint - 1, joint, readout);
      if (turn > SHARP_TURN) bends.push({ joint, turn, tension: Math.min(before, after) });
    }
    return bends;
  }

  /** If a shape makes the bend and the segments are too long for it: that object, and the count that would serve. */
  #judge(
    index: number,
    { joint, turn, tension }: Bend,
    readout: Float64Array,
    params: Float64Array,
    contacts: Touch[],
  ): { object: number; wanted: number } | undefined {
    const { rods } = this.#model;
    const { name, restLength, radius, EIx, length } = rods[index];
    const inward = normalize(subtract(this.#tangent(index, joint, readout), this.#tangent(index, joint - 1, readout)));
    const bearing = (segment: number): Touch | undefined =>
      contacts.find(({ a, b, force }) => {
        const sign = b === `${name}/${segment}` ? -1 : a === `${name}/${segment}` ? 1 : 0;
        return sign * dot(force, inward) > BEARING * tension * turn;
      });
    const touch = bearing(joint) ?? bearing(joint - 1);
    const object = [touch?.a ?? "", touch?.b ?? ""]
      .map(this.#objectOf)
      .find((other) => other >= 0 && rods.every((rod) => rod.object !== other));
    if (!touch || object === undefined) return undefined;

    const spacing = (restLength[joint - 1] + restLength[joint]) / 2;
    // An edge bears on two segments at most, so what bears on more is round.
    const wraps = [-2, -1, 0, 1].filter((offset) => bearing(joint + offset)).length > 2;
    const round = (this.#radiusOf(object, touch.normal, readout) ?? (wraps ? spacing / turn : 0)) + radius[joint];
    const whole = Math.max(turn, this.#turn(index, joint - 2, joint + 1, readout));
    const elastic = Math.sqrt((params[Param.BEND_SCALE] * EIx[joint]) / tension) / (2 * Math.sin(whole / 4));
    if (spacing <= SHARP_TURN * Math.max(2 * round, elastic)) return undefined;
    const smooth = Math.max(SMOOTH_TURN * Math.max(round, elastic), SHORTEST_SEGMENT * radius[joint]);
    return { object, wanted: length / smooth + 1 };
  }

  /** The radius of an object's surface where it has this normal, in metres. That of a mesh or a robot is not known. */
  #radiusOf(object: number, normal: Vec3, readout: Float64Array): number | undefined {
    const shape = this.#model.shapes.find((candidate) => candidate.object === object);
    if (!shape || "vertices" in shape.geometry) return undefined;
    const { geometry, body } = shape;
    if (geometry.kind === "plane") return Infinity;
    if (geometry.kind === "box") return 0;
    const axis = rotate(quatAt(readout, this.#layout.bodies + Body.SIZE * body + Body.QUAT), [0, 0, 1]);
    return geometry.kind === "cylinder" && Math.abs(dot(axis, normal)) > SIDE_COSINE ? 0 : geometry.radius;
  }
}
