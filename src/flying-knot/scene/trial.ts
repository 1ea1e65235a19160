/** One trial: how its command is perturbed, and how its rope is judged. */
import type { Sim } from "../../index.ts";
import { analyze, type KnotType } from "../../knots/index.ts";
import type { Random } from "../../math/random.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { ThrowCommand } from "./types.ts";

/** How one throw ended. */
export interface KnotTrial {
  /** Whether the rope holds an overhand knot: type 3_1, a writhe beyond ±2, a length ratio under 0.95, and valid. */
  knotted: boolean;
  /** False if the world's health became INVALID. */
  valid: boolean;
  /** The centre line's writhe, in turns. */
  writhe: number;
  /** The distance between the rope's ends over its length. */
  length_ratio: number;
  /** The crossings seen face on. */
  crossings: number;
  /** Which knot it is. */
  knot_type: KnotType;
  /** The middle of the knot, from 0 at the handle to 1 at the tip. It is `null` without a knot. */
  knot_position: number | null;
  /** The centre line, in metres. */
  points: Vec3[];
}

/** The standard deviation of each coordinate of a control point, in metres or radians. */
const POINT_NOISE = 1e-3;
/** The relative standard deviation of the tip's mass and of the rope's. */
const MASS_NOISE = 0.02;
const MIN_WRITHE = 2;
const MAX_LENGTH_RATIO = 0.95;

/** For each control point, the first of the run of equal neighbours that it belongs to. */
export function tiesOf(points: number[][]): number[] {
  let leader = 0;
  return points.map((point, i) => (point.every((value, k) => value === points[leader][k]) ? leader : (leader = i)));
}

export function perturb(command: ThrowCommand, random: Random): ThrowCommand {
  const moved = command.control_points.map((point) => point.map((value) => value + POINT_NOISE * random.normal()));
  const vary = (mass: number): number => mass * (1 + MASS_NOISE * random.normal());
  return {
    ...command,
    control_points: tiesOf(command.control_points).map((leader) => moved[leader]),
    tip_mass: vary(command.tip_mass),
    rope: { ...command.rope, mass_per_length: vary(command.rope.mass_per_length) },
  };
}

export function judge(sim: Sim, world: number, valid: boolean): KnotTrial {
  const points = sim.get("rope.points", { world });
  const { writhe, length_ratio, crossings, knot_type, knot_position } = analyze(points);
  const holds = knot_type.name === "3_1" && Math.abs(writhe) > MIN_WRITHE && length_ratio < MAX_LENGTH_RATIO;
  return { knotted: valid && holds, valid, writhe, length_ratio, crossings, knot_type, knot_position, points };
}
