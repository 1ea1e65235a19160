/** The surfaces of tubes, tori and fixtures. Each is a row of rings of points, stitched together. */
import { SceneError } from "../../base/errors.ts";
import { fromRpy, IDENTITY, multiply, quatAt } from "../../math/quat.ts";
import { naturalSpline, splineAt } from "../../math/spline.ts";
import { add, cross, distance, dot, norm, normalize, scale, subtract, type Vec3 } from "../../math/vec3.ts";
import { MAX_TRIANGLES } from "../spec/limits.ts";
import { labelOf, type HollowSpec } from "../spec/spec.ts";
import type { ConvexPart, Surface, Wall } from "../types.ts";
import { cleanSurface } from "./surface.ts";

/** A fixture's wall, in metres. */
const DEFAULT_WALL = 0.004;
/** The fewest and the most sides of a circle. */
const [FEWEST_SIDES, MOST_SIDES] = [32, 256];
/** The most that a tube's curve turns between two rings, in radians. */
const MAX_TURN = 0.08;
/** A torus is this many capsules to rigid bodies. */
const TORUS_CAPSULES = 48;

/** A place on a curve, with a unit vector across it. */
type Station = Omit<Wall, "radius"> & { across: Vec3 };

/** A ring of points, and the round wall from it to the next, if there is one. */
interface Ring {
  points: Vec3[];
  wall?: Wall;
}

/** How many sides a circle needs for its polygon to stay within `sag` of it. */
function sidesFor(radius: number, sag: number): number {
  return Math.max(FEWEST_SIDES, Math.min(MOST_SIDES, 4 * Math.ceil(Math.PI / Math.sqrt((8 * sag) / radius) / 2)));
}

function circle({ point, tangent, across }: Station, radius: number, sides: number): Vec3[] {
  const up = cross(tangent, across);
  return Array.from({ length: sides }, (_, side) => {
    const angle = (2 * Math.PI * side) / sides;
    return add(point, add(scale(across, radius * Math.cos(angle)), scale(up, radius * Math.sin(angle))));
  });
}

function stitch(rings: Ring[]): Surface {
  const sides = rings[0].points.length;
  const [faces, wallOf, walls] = [[] as number[], [] as number[], [] as Wall[]];
  rings.slice(0, -1).forEach(({ wall }, ring) => {
    const index = wall ? walls.push(wall) - 1 : -1;
    for (let side = 0; side < sides; side++) {
      const [a, b] = [ring * sides + side, ring * sides + ((side + 1) % sides)];
      faces.push(a, b, b + sides, a, b + sides, a + sides);
      wallOf.push(index, index);
    }
  });
  const vertices = Float64Array.from(rings.flatMap(({ points }) => points.flat()));
  return { ...cleanSurface({ vertices, faces: Int32Array.from(faces) }, wallOf), walls };
}

/** The rings of a wall along a curve. Every second station lies between two rings. A negative radius is a bore's. */
function along(stations: Station[], radius: number, sides: number): Ring[] {
  return stations.flatMap((station, i): Ring[] => {
    if (i % 2 === 1) return [];
    const middle = stations.at(i + 1);
    const wall = middle && { point: middle.point, tangent: middle.tangent, curvature: middle.curvature, radius };
    return [{ points: circle(station, Math.abs(radius), sides), wall }];
  });
}

/** Stations along the natural cubic spline through the points, close enough for the chords to stay within `sag`. */
function tubeStations(tube: HollowSpec & { add: "tube" }, sag: number): Station[] {
  const { points } = tube;
  const outer = tube.inner_radius + (tube.wall ?? DEFAULT_WALL);
  const knots = [0];
  points.slice(1).forEach((point, i) => knots.push(knots[i] + distance(point, points[i])));
  const splines = [0, 1, 2].map((k) =>
    naturalSpline(
      knots,
      points.map((point) => point[k]),
    ),
  );
  const length = knots[knots.length - 1];
  let across: Vec3 | undefined;
  const stationAt = (arc: number): Station => {
    // At its very end a spline counts as stopped.
    const samples = splines.map((spline) => splineAt(spline, Math.min(arc, length - 1e-9)));
    const [point, rate, change] = [0, 1, 2].map((order) => samples.map((sample) => sample[order]) as Vec3);
    const tangent = normalize(rate);
    const curvature = scale(subtract(change, scale(tangent, dot(change, tangent))), 1 / dot(rate, rate));
    if (!(norm(curvature) * outer < 1)) {
      const where = point.map((value) => Number(value.toPrecision(3))).join(", ");
      throw new SceneError(
        `${labelOf(tube)}: its curve bends more tightly than its outer radius of ${outer} m, near (${where}).`,
        {
          field: "points",
          fix: "give points along a wider bend, or a smaller inner_radius or wall.",
        },
      );
    }
    across ??= Math.abs(tangent[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0];
    across = normalize(subtract(across, scale(tangent, dot(across, tangent))));
    return { point, tangent, curvature, across };
  };
  const stations = [stationAt(0)];
  for (let arc = 0; arc < length && stations.length < MAX_TRIANGLES / FEWEST_SIDES;) {
    let stride = Math.min(4 * outer, length - arc);
    for (const share of [0, 0.25, 0.5, 1]) {
      const bend = norm(stationAt(arc + share * stride).curvature);
      stride = Math.min(stride, MAX_TURN / bend, Math.sqrt((4 * sag) / bend));
    }
    if (arc + 1.2 * stride >= length) stride = length - arc;
    across = stations[stations.length - 1].across;
    stations.push(stationAt(arc + stride / 2), stationAt(arc + stride));
    arc = stride === length - arc ? length : arc + stride;
  }
  return stations;
}

function tubeSurface(tube: HollowSpec & { add: "tube" }, sag: number): Surface {
  const outer = tube.inner_radius + (tube.wall ?? DEFAULT_WALL);
  const [stations, sides] = [tubeStations(tube, sag), sidesFor(outer, sag)];
  if (2 * stations.length * sides > MAX_TRIANGLES) {
    throw new SceneError(
      `${labelOf(tube)}: it is so long for its width that it needs over ${MAX_TRIANGLES} triangles.`,
      {
        field: "points",
        fix: "check that the points are in metres, or add it as several tubes.",
      },
    );
  }
  const bore = along(stations, -tube.inner_radius, sides);
  const back = stations.toReversed();
  return stitch([...bore, ...along(back, outer, sides), { points: bore[0].points }]);
}

function torusSurface({ radius, thickness }: HollowSpec & { add: "torus" }, sag: number): Surface {
  const count = 2 * Math.max(2 * FEWEST_SIDES, sidesFor(radius + thickness / 2, sag));
  const outward = (angle: number): Vec3 => [Math.cos(angle), Math.sin(angle), 0];
  const stations = Array.from({ length: count + 1 }, (_, i): Station => {
    const across = outward((2 * Math.PI * i) / count);
    return {
      point: scale(across, radius),
      tangent: cross([0, 0, 1], across),
      curvature: scale(across, -1 / radius),
      across,
    };
  });
  const half = Math.PI / TORUS_CAPSULES;
  // The polygon's corners lie as far outside the circle as the middles of its sides lie inside.
  const corner = (2 * radius) / (1 + Math.cos(half));
  const parts = Array.from({ length: TORUS_CAPSULES }, (_, i): ConvexPart => ({
    geometry: { kind: "capsule", radius: thickness / 2, halfHeight: corner * Math.sin(half) },
    pos: scale(outward(2 * half * i), corner * Math.cos(half)),
    quat: multiply(fromRpy([0, 0, 2 * half * i]), fromRpy([Math.PI / 2, 0, 0])),
  }));
  return { ...stitch(along(stations, thickness / 2, sidesFor(thickness / 2, sag))), parts };
}

function cupSurface(
  { inner_radius, depth, wall = DEFAULT_WALL }: HollowSpec & { add: "open_cylinder" },
  sag: number,
): Surface {
  const sides = sidesFor(inner_radius + wall, sag);
  const at = (z: number): Station => ({
    point: [0, 0, z],
    tangent: [0, 0, 1],
    curvature: [0, 0, 0],
    across: [1, 0, 0],
  });
  const top = wall + depth;
  return stitch([
    { points: circle(at(0), 0, sides) },
    ...along([at(0), at(top / 2), at(top)], inner_radius + wall, sides),
    ...along([at(top), at(top / 2), at(wall)], -inner_radius, sides),
    { points: circle(at(wall), 0, sides) },
  ]);
}

/** A block that stands on z = 0, with a blind rectangular hole in its top. */
function blockSurface([width, length, height]: number[], [holeX, holeY]: number[], depth: number): Surface {
  const floor = height - depth;
  const rectangle = (x: number, y: number, z: number): Ring => ({
    points: [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([i, j]) => [(i * x) / 2, (j * y) / 2, z]),
  });
  const box = (size: Vec3, pos: Vec3): ConvexPart => ({
    geometry: { kind: "box", halfExtents: scale(size, 0.5) },
    pos,
    quat: quatAt(IDENTITY),
  });
  const walls = [-1, 1].flatMap((side) => [
    box([(width - holeX) / 2, length, height], [(side * (width + holeX)) / 4, 0, height / 2]),
    box([holeX, (length - holeY) / 2, height], [0, (side * (length + holeY)) / 4, height / 2]),
  ]);
  const outside = [rectangle(0, 0, 0), rectangle(width, length, 0), rectangle(width, length, height)];
  const inside = [rectangle(holeX, holeY, height), rectangle(holeX, holeY, floor), rectangle(0, 0, floor)];
  return { ...stitch([...outside, ...inside]), parts: [...walls, box([holeX, holeY, floor], [0, 0, floor / 2])] };
}

/** Round walls are met exactly. Their triangles, which only find them, stay within `sag` metres. */
export function hollowSurface(shape: HollowSpec, sag: number): Surface {
  switch (shape.add) {
    case "tube":
      return tubeSurface(shape, sag);
    case "torus":
      return torusSurface(shape, sag);
    case "open_cylinder":
      return cupSurface(shape, sag);
    case "block_with_hole":
      return blockSurface(shape.size, shape.hole, shape.depth);
    case "open_box": {
      const {
        inner: [x, y, depth],
        wall = DEFAULT_WALL,
      } = shape;
      return blockSurface([x + 2 * wall, y + 2 * wall, depth + wall], [x, y], depth);
    }
  }
}
