/** The motions that a scene holds in store for a rod, and that are too fast for a chain of its size. */
import { rotate } from "../math/quat.ts";
import { add, norm, scale, type Vec3 } from "../math/vec3.ts";
import { rodProperties, type RodProperties } from "../model/rod/rod.ts";
import { geometryOf } from "../model/shape/shapes.ts";
import {
  bodyKindOf,
  isShape,
  needsLoading,
  orientationOf,
  positionOf,
  rodsOf,
  substepsOf,
} from "../model/spec/spec.ts";
import type { ObjectSpec, RodSpec, SceneSpec } from "../model/spec/spec.ts";
import { figure } from "./figure.ts";

/** The physics step at the default `dt`, in seconds. */
const USUAL_STEP = 1 / 800;

/** The speed in m/s that a robot or a kinematic body is taken to reach. */
const HANDLING_SPEED = 1;

/** A chain that is handled fails from this many radii in a step on: it rolls faster than the step can follow. */
const MOST_HANDLED_RADII = 4;

/**
 * A chain whips round what is narrower than its bending length. It sinks in where a step carries it this many bending
 * lengths, and also this many times the thinner part's radius.
 */
const MOST_LANDING_BENDS = 0.1;
const MOST_LANDING_RADII = 2;

/** A chain in one solve with a `rod_vbd` rod cannot split its steps, and fails in blows from this speed on, in m/s. */
const MOST_MIXED_SPEED = 0.3;

/** A box along the world's axes, in metres. */
type Bounds = readonly [low: Vec3, high: Vec3];

const AXES = [0, 1, 2] as const;

function boundsOf(points: Vec3[], margin: number): Bounds {
  const extreme = (pick: (a: number, b: number) => number, offset: number): Vec3 =>
    AXES.map((k) => points.reduce((best, point) => pick(best, point[k]), points[0][k]) + offset) as Vec3;
  return [extreme(Math.min, -margin), extreme(Math.max, margin)];
}

function rodBounds(rod: RodSpec, { nodes, along }: RodProperties): Bounds {
  return boundsOf(
    nodes.map((node) => add(positionOf(rod), node)),
    along.radius[0],
  );
}

/** Nothing where only a file could tell, or where the object is fixed to another. */
function objectBounds(spec: SceneSpec, object: ObjectSpec): Bounds | undefined {
  if (object.add === "rod") return rodBounds(object, rodProperties(spec, object));
  if (object.add === "ground")
    return [
      [-Infinity, -Infinity, -Infinity],
      [Infinity, Infinity, positionOf(object)[2]],
    ];
  if (object.add === "robot" || needsLoading(object) || object.parent !== undefined) return undefined;
  const solid = geometryOf(object);
  if (solid.kind === "plane" || "vertices" in solid) return undefined;
  if (solid.kind === "sphere") return boundsOf([positionOf(object)], solid.radius);
  const [x, y, z] = solid.kind === "box" ? solid.halfExtents : [0, 0, solid.halfHeight];
  const corners = [-x, x].flatMap((a) => [-y, y].flatMap((b) => [-z, z].map((c): Vec3 => [a, b, c])));
  const placed = corners.map((corner) => add(positionOf(object), rotate(orientationOf(object), corner)));
  return boundsOf(placed, solid.kind === "box" ? 0 : solid.radius);
}

/** How far one box moves along the unit vector `down` until it meets another, or infinity. */
function clearance([low, high]: Bounds, [otherLow, otherHigh]: Bounds, down: Vec3): number {
  let [enter, leave] = [0, Infinity];
  for (const k of AXES) {
    const [near, far] = [otherLow[k] - high[k], otherHigh[k] - low[k]];
    if (down[k] === 0 && (near > 0 || far < 0)) return Infinity;
    if (down[k] === 0) continue;
    enter = Math.max(enter, Math.min(near / down[k], far / down[k]));
    leave = Math.min(leave, Math.max(near / down[k], far / down[k]));
  }
  return enter <= leave ? enter : Infinity;
}

/** What a rod falls on first: its name, the least fall, and its least width across the fall, both in metres. */
interface Landing {
  name: string;
  fall: number;
  width: number;
}

/** Nothing if the rod never lands, or if that cannot be told. */
function landingOf(spec: SceneSpec, rod: RodSpec, properties: RodProperties): Landing | undefined {
  const gravity = norm(spec.gravity);
  if (gravity === 0) return undefined;
  const down = scale(spec.gravity, 1 / gravity);
  const own = rodBounds(rod, properties);
  let first: Landing | undefined;
  for (const object of spec.objects) {
    if (object === rod || (isShape(object) && object.collide === false)) continue;
    const bounds = objectBounds(spec, object);
    if (!bounds) return undefined;
    const fall = clearance(own, bounds, down);
    const widths = AXES.filter((k) => Math.abs(down[k]) < Math.SQRT1_2).map((k) => bounds[1][k] - bounds[0][k]);
    // Another rod gives way.
    const width = object.add === "rod" ? Infinity : Math.min(...widths);
    if (fall < (first?.fall ?? Infinity)) first = { name: object.name, fall, width };
  }
  return first;
}

/** A longer step than the usual one is the user's own choice, and changes no route. */
function stepOf(spec: SceneSpec): number {
  return Math.min(spec.dt / substepsOf(spec), USUAL_STEP);
}

function canHandle(object: ObjectSpec): boolean {
  return object.add === "robot" || (isShape(object) && bodyKindOf(object) === "kinematic" && object.collide !== false);
}

/** Why a chain would not stay out of what it touches, with the numbers. Empty if it would. */
export function tooFastForChain(spec: SceneSpec, rod: RodSpec, properties: RodProperties): string[] {
  const step = stepOf(spec);
  const { bendingLength, along } = properties;
  const radius = along.radius[0];
  const perStep = `a step of ${figure(1e3 * step)} ms carries it`;
  const handler = spec.objects.find(canHandle);
  const radii = (HANDLING_SPEED * step) / radius;
  if (handler && radii > MOST_HANDLED_RADII) {
    return [
      `a chain of radius ${figure(1e3 * radius)} mm would sink into ${handler.name} or slip from it: at ${HANDLING_SPEED} m/s ${perStep} ${figure(radii)} radii, over the chain's ${MOST_HANDLED_RADII}`,
    ];
  }
  const landing = landingOf(spec, rod, properties);
  if (!landing || landing.width >= bendingLength) return [];
  const { name, fall, width } = landing;
  const speed = Math.sqrt(2 * norm(spec.gravity) * fall);
  const most = Math.max(MOST_LANDING_BENDS * bendingLength, MOST_LANDING_RADII * Math.min(radius, width / 2));
  if (speed * step <= most) return [];
  return [
    `a chain would sink into ${name}, which is ${figure(1e3 * width)} mm wide, after a fall of ${figure(fall)} m: at ${figure(speed)} m/s ${perStep} ${figure((speed * step) / bendingLength)} bending lengths, over the chain's ${MOST_LANDING_BENDS}`,
  ];
}

/**
 * Those of `candidates` that would meet another rod too fast for a chain, each with the reason. `chains` are all the rods
 * that are chains so far. A candidate that leaves the chain counts as a `rod_vbd` rod for the others.
 */
export function struckChains(spec: SceneSpec, candidates: RodSpec[], chains: RodSpec[]): Map<RodSpec, string> {
  const struck = new Map<RodSpec, string>();
  const gravity = norm(spec.gravity);
  if (gravity === 0 || candidates.length === 0) return struck;
  const down = scale(spec.gravity, 1 / gravity);
  const rods = rodsOf(spec).map((rod) => {
    const properties = rodProperties(spec, rod);
    return { rod, bounds: rodBounds(rod, properties), radius: properties.along.radius[0] };
  });
  for (let known = -1; known < struck.size;) {
    known = struck.size;
    for (const own of rods.filter(({ rod }) => candidates.includes(rod) && !struck.has(rod))) {
      for (const other of rods) {
        const fall = Math.min(clearance(own.bounds, other.bounds, down), clearance(other.bounds, own.bounds, down));
        if (other === own || fall === Infinity) continue;
        const speed = Math.sqrt(2 * gravity * fall);
        const radii = (speed * stepOf(spec)) / Math.min(own.radius, other.radius);
        const meeting = `it can meet ${other.rod.name} after a fall of ${figure(fall)} m, at ${figure(speed)} m/s`;
        if (radii > MOST_LANDING_RADII) {
          struck.set(
            own.rod,
            `${meeting}: that is ${figure(radii)} radii in a step, over the chain's ${MOST_LANDING_RADII}`,
          );
        } else if (speed > MOST_MIXED_SPEED && (!chains.includes(other.rod) || struck.has(other.rod))) {
          struck.set(own.rod, `${meeting}, and a chain bears ${MOST_MIXED_SPEED} m/s from a rod that is not one`);
        }
      }
    }
  }
  return struck;
}
