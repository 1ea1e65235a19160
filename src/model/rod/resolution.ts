/** How many segments a rod gets when none are given: enough for its sag, and more where its curve would come out wrong or a tube bends it. */
import { cross, distance, norm, scale, subtract, type Vec3 } from "../../math/vec3.ts";
import { MAX_CHAIN_LINKS, MAX_SEGMENTS } from "../spec/limits.ts";
import type { RodSpec, SceneSpec } from "../spec/spec.ts";
import { cutsOf, drawnCurve, HARMLESS_GAP, type Cut } from "./clearance.ts";
import { curveGives, jointGives, type Stiffnesses } from "./compliance.ts";
import { arcLength, nodeFractions, resample } from "./discretise.ts";
import { chordGaps, outline, placeNodes } from "./nodes.ts";

const MIN_DEFAULT_SEGMENTS = 12;
/** A clamped, limp rod hangs half a segment short, which at this count is far under 1 % of its length. */
const MAX_SAG_SEGMENTS = 256;
/** The count for sag cuts at most this fraction off a polyline's length at its corners. */
const CORNER_LOSS = 0.005;
/** A curve gets at most this many segments, and none shorter than this many radii. */
const MAX_CURVE_SEGMENTS = 1024;
const SHORTEST_SEGMENT = 0.5;
/** Each try has between these many times the segments of the last. */
const GROWTH = 1.05;
const MOST_GROWTH = 2;
/** A count is wrong beyond this fraction of the stiffness, or this cut in radii, at which `START_PEN` is raised. */
const STIFFNESS_ERROR = 0.01;
const CUT = 0.1;
/** A wrong count is raised until its errors are these fractions of those. */
const STIFFNESS_MARGIN = 0.8;
const CUT_MARGIN = 0.5;
/** A ring of N segments, squeezed between two points, gives too much by this times (2π / N)². */
const RING_ERROR = 0.7;

/** In a tube a joint turns by at most this many radians, and a segment's chord takes at most this fraction of the play. */
const TURN_IN_TUBE = 0.1;
const SHARE_OF_PLAY = 0.25;

/** The whole rod as drawn. Its stiffnesses may be 0, and its lengths are in metres. */
interface Drawn extends Stiffnesses {
  length: number;
  bendingLength: number;
}

export interface Resolution {
  count: number;
  /** What was wrong with the count for sag alone, if the rod got more. */
  reason?: string;
}

const figure = (value: number): number => Number(value.toPrecision(2));
const fractionsOf = (rod: RodSpec, count: number): number[] => nodeFractions(count, rod.closed ?? false);
const builtLength = (rod: RodSpec, count: number): number => arcLength(placeNodes(rod, fractionsOf(rod, count)));

/**
 * Joints h apart leave a level cantilever's sag short by the fraction 0.3 to 0.42 h² / (L c), which is under 1 % from
 * L/h = 7 sqrt(L/c) on. They are also at most c apart, and as close as a polyline needs to keep its length.
 */
function countForSag(rod: RodSpec, { length, bendingLength }: Drawn): number {
  const spans = length / bendingLength;
  let count = Math.max(MIN_DEFAULT_SEGMENTS, Math.ceil(Math.max(7 * Math.sqrt(spans), spans)) + 1);
  while (count < MAX_CHAIN_LINKS && builtLength(rod, count) / length < 1 - CORNER_LOSS)
    count = Math.min(Math.ceil(1.25 * count), MAX_CHAIN_LINKS);
  return Math.min(count, rod.route === "chain" ? MAX_CHAIN_LINKS : MAX_SAG_SEGMENTS);
}

function scaledTo(points: Vec3[], length: number): Vec3[] {
  const factor = length / arcLength(points);
  return points.map((point) => scale(point, factor));
}

/** Gives the function from a count to the fraction by which the rod's stiffness is then off. */
function stiffnessErrors(rod: RodSpec, { EA, EI, GJ, length }: Drawn): (count: number) => number {
  if (EI === 0) return () => 0;
  // An open rod that springs back is a straight one, whose give goes as the cube of its length.
  if (rod.rest === "straight" && !rod.closed) return (count) => 1 - (builtLength(rod, count) / length) ** 3;
  const stiffnesses = { EA, EI, GJ: GJ || EI };
  const shape = Array.isArray(rod.rest) ? outline(rod.rest, rod.closed) : drawnCurve(rod);
  const exact = curveGives(scaledTo(shape, length), stiffnesses);
  return (count) => {
    const nodes = scaledTo(resample(shape, fractionsOf(rod, count)), builtLength(rod, count));
    const found = jointGives(nodes, rod.closed ?? false, stiffnesses);
    const errors = found.map((give, load) => Math.abs(give / exact[load] - 1) || 0);
    return Math.max(...errors, rod.closed ? RING_ERROR * ((2 * Math.PI) / count) ** 2 : 0);
  };
}

/** The fraction by which the stiffness is off, and the deepest cut. */
interface Errors {
  stiffness: number;
  cut: Cut;
}

/** What such segments do wrong, in words. */
function faults(rod: RodSpec, { stiffness, cut: { depth, into } }: Errors): string[] {
  const victim = into === rod.name ? "the rod itself" : into;
  return [
    ...(depth > CUT * rod.radius ? [`cut ${figure(1e3 * depth)} mm into ${victim}`] : []),
    ...(stiffness > STIFFNESS_ERROR ? [`put its stiffness ${figure(100 * stiffness)} % off`] : []),
  ];
}

/** The count that lets the rod pass the tightest bend of each tube that it fits in, if that is more than `plain`. */
function countForTubes(spec: SceneSpec, rod: RodSpec, length: number, plain: number): Resolution {
  let resolution: Resolution = { count: plain };
  for (const tube of spec.objects) {
    if (tube.add !== "tube" || tube.collide === false || tube.inner_radius <= rod.radius) continue;
    const curvatures = tube.points.slice(2).map((c, i) => {
      const [a, b] = tube.points.slice(i, i + 2);
      return (
        (2 * norm(cross(subtract(b, a), subtract(c, b)))) / (distance(a, b) * distance(b, c) * distance(a, c)) || 0
      );
    });
    const [bend, play] = [1 / Math.max(0, ...curvatures), tube.inner_radius - rod.radius];
    const longest = Math.max(rod.radius, Math.min(TURN_IN_TUBE * bend, Math.sqrt(8 * bend * SHARE_OF_PLAY * play)));
    const count = Math.min(
      Math.ceil(length / longest) + 1,
      rod.route === "chain" ? MAX_CHAIN_LINKS : MAX_CURVE_SEGMENTS,
    );
    if (count > resolution.count)
      resolution = {
        count,
        reason: `it has ${count} segments, to pass the bend of radius ${figure(1e3 * bend)} mm in ${tube.name}`,
      };
  }
  return resolution;
}

function resolve(spec: SceneSpec, rod: RodSpec, drawn: Drawn): Resolution {
  const least = countForTubes(spec, rod, drawn.length, countForSag(rod, drawn));
  const plain = least.count;
  if (!rod.closed && !Array.isArray(rod.rest) && (rod.points?.length ?? 0) < 3) return least;
  const [errorAt, cutAt] = [stiffnessErrors(rod, drawn), cutsOf(spec, rod)];
  const measure = (count: number): Errors => ({ stiffness: errorAt(count), cut: cutAt(fractionsOf(rod, count)) });
  let errors = measure(plain);
  const wrong = faults(rod, errors);
  if (wrong.length === 0) return least;

  const limit = rod.route === "chain" ? MAX_CHAIN_LINKS : MAX_CURVE_SEGMENTS;
  const most = Math.max(plain, Math.min(limit, Math.floor(drawn.length / (SHORTEST_SEGMENT * rod.radius))));
  let count = plain;
  while (count < most) {
    const { stiffness, cut } = errors;
    const excess = Math.max(
      stiffness / (STIFFNESS_MARGIN * STIFFNESS_ERROR),
      cut.depth / (CUT_MARGIN * CUT * rod.radius),
    );
    if (excess <= 1) break;
    // Errors fall as the square of the count, but a cut may end sooner where there is room.
    count = Math.min(most, Math.ceil(count * Math.min(MOST_GROWTH, Math.max(GROWTH, Math.sqrt(excess)))));
    errors = measure(count);
  }
  const left = faults(rod, errors);
  const said = [
    ...(count > plain ? [`since ${plain} would ${wrong.join(" and ")}`] : []),
    ...(left.length > 0 ? [`which is the most by default; they still ${left.join(" and ")}`] : []),
  ];
  return { count, reason: `it has ${count} segments along its curve, ${said.join(", ")}` };
}

/** The last answer for each rod. Compiling and routing ask many times, and a spec never changes. */
const known = new WeakMap<RodSpec, { spec: SceneSpec; resolution: Resolution }>();

function sameSurroundings(a: SceneSpec, b: SceneSpec, rod: RodSpec): boolean {
  if (a.materials !== b.materials) return false;
  if (a.objects === b.objects) return true;
  const [ofA, ofB] = [a, b].map(({ objects }) => objects.filter((object) => object !== rod));
  return ofA.length === ofB.length && ofA.every((object, i) => object === ofB[i]);
}

export function defaultSegments(spec: SceneSpec, rod: RodSpec, drawn: Drawn): Resolution {
  const last = known.get(rod);
  if (last && sameSurroundings(last.spec, spec, rod)) return last.resolution;
  const resolution = resolve(spec, rod, drawn);
  known.set(rod, { spec, resolution });
  return resolution;
}

/**
 * If a rod of so many `segments` strays from its curve by enough to cut into what it lies on: how far in metres, and the
 * count that follows the curve.
 */
export function straying(rod: RodSpec, segments: number): { gap: number; count: number } | undefined {
  const curve = drawnCurve(rod);
  const gapAt = (given: number | number[]): number =>
    chordGaps(curve, nodeFractions(given, rod.closed ?? false)).reduce((a, b) => Math.max(a, b));
  const gap = gapAt(rod.segments ?? segments);
  const most = Math.min(MAX_SEGMENTS, Math.floor(arcLength(curve) / (SHORTEST_SEGMENT * rod.radius)));
  if (gap <= CUT * rod.radius || segments >= most) return undefined;
  let count = segments;
  do count = Math.min(most, Math.ceil(GROWTH * count));
  while (count < most && gapAt(count) > HARMLESS_GAP * rod.radius);
  return { gap, count };
}
