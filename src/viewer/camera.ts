/** Where the camera stands. It needs no renderer, so a video's framing can be checked before it is made. */
import { frameAt, valuesOf, type RecordedFrame, type Recording } from "../io/recording.ts";
import { quatAt, rotate } from "../math/quat.ts";
import { add, cross, distance, dot, lerp, norm, normalize, scale, subtract, vec3At, type Vec3 } from "../math/vec3.ts";
import { knotIn, pointsOf } from "./knot.ts";
import { momentAt } from "./moment.ts";

/**
 * `"side"` stands still and sees the whole motion. `"track"` follows the action, and the smoothed centre of a knot
 * once there is one. `"knot"` does so close up.
 */
export type CameraName = "side" | "track" | "knot";

/** What the camera looks at, and from how far. */
export interface Shot {
  target: Vec3;
  range: number;
}

/** A picture's width over its height, and the unit vector from the target to the camera. */
export interface Lens {
  aspect: number;
  towards: Vec3;
}

export interface Ball {
  centre: Vec3;
  radius: number;
}

/** The vertical field of view, in radians. */
export const FIELD_OF_VIEW = Math.PI / 6;
const TAN_HALF = Math.tan(FIELD_OF_VIEW / 2);
const MARGIN = 1.08;
/** The standard deviations in seconds over which a following camera smooths its aim and its range. */
const AIM_SMOOTHING = 0.09;
const RANGE_SMOOTHING = 0.25;
/** The least radius in view, in rod radii. */
const CLOSEST = { track: 55, knot: 12 };

export function direction(azimuth: number, elevation: number): Vec3 {
  return [Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation)];
}

/** A point's place right of, above and in front of the target. */
function inView(point: Vec3, target: Vec3, { towards }: Lens): Vec3 {
  const right = normalize(cross([0, 0, 1], towards));
  const offset = subtract(point, target);
  return [dot(offset, right), dot(offset, cross(towards, right)), dot(offset, towards)];
}

/** How far from the picture's middle a point appears: 1 at an edge, and infinite behind the camera. */
export function offCentre(point: Vec3, { target, range }: Shot, lens: Lens): number {
  const [x, y, z] = inView(point, target, lens);
  return z < range ? Math.max(Math.abs(x) / lens.aspect, Math.abs(y)) / ((range - z) * TAN_HALF) : Infinity;
}

/** The nearest shot that holds a ball from any side. */
export function shotOfBall({ centre, radius }: Ball, aspect: number): Shot {
  return { target: centre, range: (MARGIN * radius) / Math.sin(Math.atan(TAN_HALF * Math.min(1, aspect))) };
}

/** An axis-aligned box that grows. */
export class Box {
  low: Vec3 = [Infinity, Infinity, Infinity];
  high: Vec3 = [-Infinity, -Infinity, -Infinity];

  get size(): Vec3 {
    return this.low[0] <= this.high[0] ? subtract(this.high, this.low) : [1, 1, 1];
  }

  get ball(): Ball {
    const centre: Vec3 = this.low[0] <= this.high[0] ? lerp(this.low, this.high, 0.5) : [0, 0, 0];
    return { centre, radius: norm(this.size) / 2 };
  }

  /** A scene that lies along x is seen from near -y, and any other from near +x. */
  get azimuth(): number {
    const [x, y] = this.size;
    return x > 1.5 * y ? -1.15 : -0.4;
  }

  /** A flat scene is seen from higher up. */
  get elevation(): number {
    const [x, y, z] = this.size;
    return z < 0.3 * Math.max(x, y) ? 0.5 : 0.2;
  }

  add({ centre, radius }: Ball): void {
    if (!Number.isFinite(norm(centre))) return;
    for (let k = 0; k < 3; k++) {
      this.low[k] = Math.min(this.low[k], centre[k] - radius);
      this.high[k] = Math.max(this.high[k], centre[k] + radius);
    }
  }

  /** The nearest shot that holds all of it. */
  shot(lens: Lens): Shot {
    const [target, half] = [this.ball.centre, scale(this.size, 0.5)];
    const ranges = Array.from({ length: 8 }, (_, corner) => {
      const offset = vec3At(half.map((size, k) => ((corner >> k) & 1 ? size : -size)));
      const [x, y, z] = inView(add(target, offset), target, lens);
      return z + Math.max(Math.abs(x) / lens.aspect, Math.abs(y)) / TAN_HALF;
    });
    return { target, range: Math.max(...ranges) };
  }
}

function rodBalls({ geometry }: Recording, frame: RecordedFrame, slot: number): Ball[] {
  return geometry.rods.flatMap(({ name, radius, tip_radius }) =>
    pointsOf(valuesOf(frame, `${name}.points`, slot)).map((centre) => {
      return { centre, radius: Math.max(radius[0], tip_radius) };
    }),
  );
}

/** Balls around the rods, the robots, and the shapes that have moved. Without any, around all shapes. */
export function actionIn(recording: Recording, frame: RecordedFrame, slot: number): Ball[] {
  const shapes = recording.geometry.shapes.filter(({ kind, body }) => kind !== "plane" && body !== "world");
  const place = (body: string, when = frame): Vec3 => vec3At(valuesOf(when, `${body}.pos`, slot));
  const active = shapes.filter(
    ({ body }) => body.includes("/") || distance(place(body), place(body, recording.frames[0])) > 0,
  );
  const rods = rodBalls(recording, frame, slot);
  const solids = (rods.length + active.length > 0 ? active : shapes).map(({ body, pos, half_extents }) => {
    const turn = quatAt(valuesOf(frame, `${body}.quat_xyzw`, slot));
    return { centre: add(place(body), rotate(turn, pos)), radius: Math.max(...half_extents) };
  });
  return [...rods, ...solids];
}

function enclose(balls: Ball[]): Ball {
  const box = new Box();
  for (const ball of balls) box.add(ball);
  const { centre, radius: empty } = box.ball;
  const radius = balls.reduce((most, ball) => Math.max(most, distance(ball.centre, centre) + ball.radius), 0);
  return { centre, radius: radius > 0 ? radius : empty };
}

/** Follows one world of a recording, which may still be growing. */
export class Follower {
  readonly #recording: Recording;
  readonly #slot: number;
  readonly #camera: "track" | "knot";
  readonly #subjects = new WeakMap<RecordedFrame, Ball>();

  constructor(recording: Recording, slot: number, camera: "track" | "knot") {
    this.#recording = recording;
    this.#slot = slot;
    this.#camera = camera;
  }

  /**
   * With Gaussian weights a and w of the time to each frame, whose subject is the ball (c, r),
   *
   * ```text
   * centre = sum(a c) / sum(a)        radius = max(w r, a (|c - centre| + r))
   * ```
   *
   * Both weights are 1 at the frames on either side of `time`, so their subjects are always inside.
   */
  ballAt(time: number): Ball {
    const [recording, { frames }] = [this.#recording, this.#recording];
    const [first, last] = [-3, 3].map((spread) => frameAt(recording, time + spread * RANGE_SMOOTHING));
    const spacing = (frames[frames.length - 1].time - frames[0].time) / Math.max(1, frames.length - 2);
    const near = frames.slice(first, last + 2).map((frame) => {
      const gap = Math.max(0, Math.abs(frame.time - time) - spacing);
      const weight = (smoothing: number): number => Math.exp(-((gap / smoothing) ** 2) / 2);
      return { ...this.#subject(frame), a: weight(AIM_SMOOTHING) + 1e-12, w: weight(RANGE_SMOOTHING) };
    });
    const total = near.reduce((sum, { a }) => sum + a, 0);
    const centre = near.reduce<Vec3>((sum, ball) => add(sum, scale(ball.centre, ball.a / total)), [0, 0, 0]);
    const least = CLOSEST[this.#camera] * (recording.geometry.rods[0]?.radius[0] ?? 0);
    const reach = near.map(({ a, w, ...ball }) => {
      return Math.max(w * ball.radius, a * (distance(ball.centre, centre) + ball.radius));
    });
    return { centre, radius: reach.reduce((most, each) => Math.max(most, each), least) };
  }

  #subject(frame: RecordedFrame): Ball {
    let ball = this.#subjects.get(frame);
    if (!ball) {
      const [recording, slot] = [this.#recording, this.#slot];
      const knot = knotIn(recording, frame, slot);
      const rod = recording.geometry.rods.find(({ name }) => name === knot?.rod);
      const close = this.#camera === "knot" && recording.geometry.rods.length > 0;
      const points = knot && pointsOf(valuesOf(frame, `${knot.rod}.points`, slot)).slice(...knot.nodes);
      const balls = points?.map((centre) => ({ centre, radius: 2 * (rod?.radius[0] ?? 0) }));
      ball = enclose(balls ?? (close ? rodBalls : actionIn)(recording, frame, slot));
      this.#subjects.set(frame, ball);
    }
    return ball;
  }
}

/** What a video has to keep in its picture at `time`: the knot, or without one the rods. */
export function subjectAt(recording: Recording, slot: number, time: number): Vec3[] {
  const { frame, read } = momentAt(recording, slot, time);
  const knot = knotIn(recording, frame, slot);
  if (!knot) return recording.geometry.rods.flatMap(({ name }) => pointsOf(read(`${name}.points`)));
  return pointsOf(read(`${knot.rod}.points`)).slice(...knot.nodes);
}
