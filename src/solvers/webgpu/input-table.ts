/** Packs what acts on the worlds from outside. Paths and tracks go to the device whole, once. */
import { fromRotationVector, multiply, quatAt, rotate } from "../../math/quat.ts";
import type { Spline } from "../../math/spline.ts";
import { add, scale, vec3At } from "../../math/vec3.ts";
import { frameAt } from "../../model/built.ts";
import { Body } from "../../model/readout.ts";
import type { InputState } from "../cpu/inputs.ts";
import { Drive, Turn, type Path } from "../cpu/motion.ts";
import { segmentAt } from "../rod/topology.ts";
import type { GpuLayout } from "./layout.ts";
import { Aim, AimKind, Motion, Piece, Wrench } from "./records.ts";
import { Slots } from "./slots.ts";
import { NONE } from "./tree.ts";

/** A path, a drive's numbers, or a joint's track. */
type Curve = Path | number[] | Spline;

export interface WorldInput {
  inputs: InputState;
  /** For each joint, the force that its actuator's control asks for. */
  controls: Float64Array;
}

const AIMS = {
  free: AimKind.FREE,
  position: AimKind.POSITION,
  velocity: AimKind.VELOCITY,
  // A torque target is refused before it gets here.
  torque: AimKind.FREE,
  ramp: AimKind.RAMP,
  track: AimKind.TRACK,
};
/** A drive that lasts more physics steps than a float can count never ends. */
const LAST_STEP = 2 ** 24;

function putTime({ numbers }: Slots, at: number, steps: number): void {
  numbers[4 * (at + Piece.P0) + 3] = Math.floor(steps);
  numbers[4 * (at + Piece.P1) + 3] = steps - Math.floor(steps);
}

/** One piece for each sample, `stride` slots apart. The last holds still. */
function packSplines(splines: Spline[], stride: number, step: number): Slots {
  const { times } = splines[0];
  const slots = new Slots(stride * times.length);
  for (let i = 0; i < times.length; i++) {
    putTime(slots, stride * i, times[i] / step);
    for (let axis = 0; axis < splines.length; axis++) {
      const { values, slopes } = splines[axis];
      const at = 4 * stride * i + axis;
      slots.numbers[at + 4 * Piece.P0] = values[i];
      if (i + 1 === times.length) continue;
      const width = (times[i + 1] - times[i]) / step;
      const secant = (values[i + 1] - values[i]) / width;
      slots.numbers[at + 4 * Piece.P1] = slopes[i] * step;
      slots.numbers[at + 4 * Piece.P2] = (3 * secant - (2 * slopes[i] + slopes[i + 1]) * step) / width;
      slots.numbers[at + 4 * Piece.P3] = ((slopes[i] + slopes[i + 1]) * step - 2 * secant) / (width * width);
    }
  }
  return slots;
}

function packPath({ pos, turns }: Path, step: number): Slots {
  const slots = packSplines(pos, Piece.SIZE, step);
  const { numbers } = slots;
  for (let i = 0; i < pos[0].times.length; i++) {
    const turn = turns.length > Turn.SIZE ? Turn.SIZE * i : 0;
    const at = 4 * Piece.SIZE * i;
    for (let k = 0; k < 4; k++) numbers[at + 4 * Piece.QUAT + k] = turns[turn + Turn.QUAT + k];
    for (let k = 0; k < 3; k++) {
      numbers[at + 4 * Piece.R1 + k] = turns[turn + Turn.A + k] * step;
      numbers[at + 4 * Piece.R2 + k] = turns[turn + Turn.B + k] * (step * step);
      numbers[at + 4 * Piece.R3 + k] = turns[turn + Turn.C + k] * (step * step * step);
    }
  }
  return slots;
}

/** One piece that moves, and one that stands where it ends. */
function packDrive(drive: number[], step: number): Slots {
  const [pivot, arm, velocity, spin] = [Drive.PIVOT, Drive.ARM, Drive.VEL, Drive.ANGVEL].map((at) => vec3At(drive, at));
  const duration = Math.min(drive[Drive.DURATION], LAST_STEP * step);
  const turn = fromRotationVector(scale(spin, duration));
  const slots = new Slots(2 * Piece.SIZE);
  slots.record(Piece, 0, 0, {
    P0: pivot,
    P1: scale(velocity, step),
    QUAT: quatAt(drive, Drive.QUAT),
    R1: [...scale(spin, step), arm[0]],
    R2: [0, 0, 0, arm[1]],
    R3: [0, 0, 0, arm[2]],
  });
  const P0 = add(add(pivot, scale(velocity, duration)), rotate(turn, arm));
  slots.record(Piece, 0, 1, { P0, QUAT: multiply(turn, quatAt(drive, Drive.QUAT)) });
  putTime(slots, Piece.SIZE, duration / step);
  return slots;
}

export class InputTable {
  readonly #gpuLayout: GpuLayout;
  /** The first slot and the count of pieces of each curve that the device has. */
  #places = new Map<Curve, [first: number, pieces: number]>();

  constructor(gpuLayout: GpuLayout) {
    this.#gpuLayout = gpuLayout;
  }

  /** The `curves` buffer, or nothing if the device has all that the worlds follow. Call it before {@link table}. */
  curves(worlds: readonly WorldInput[]): Float32Array<ArrayBuffer> | undefined {
    const { step } = this.#gpuLayout.figures;
    const used = worlds.flatMap(({ inputs }) => [
      ...inputs.motions.flatMap((motion): Curve[] => (motion ? [motion.path ?? motion.drive] : [])),
      ...inputs.references.flatMap(({ spline }) => spline ?? []),
    ]);
    if (used.every((curve) => this.#places.has(curve))) return undefined;
    this.#places = new Map();
    const parts = new Map<number, Float32Array>();
    let slots = 0;
    for (const curve of new Set(used)) {
      const stride = "times" in curve ? Piece.QUAT : Piece.SIZE;
      const { numbers } =
        "times" in curve
          ? packSplines([curve], stride, step)
          : "pos" in curve
            ? packPath(curve, step)
            : packDrive(curve, step);
      this.#places.set(curve, [slots, numbers.length / (4 * stride)]);
      parts.set(slots, numbers);
      slots += numbers.length / 4;
    }
    const packed = new Float32Array(4 * slots);
    for (const [first, numbers] of parts) packed.set(numbers, 4 * first);
    return packed;
  }

  /** The `inputs` buffer, world after world. */
  table(worlds: readonly WorldInput[]): Float32Array<ArrayBuffer> {
    const wrenches = worlds.reduce((most, { inputs }) => Math.max(most, inputs.wrenches.length), 0);
    const stride = this.#gpuLayout.sizes.wrenchesAt + 1 + Wrench.SIZE * wrenches;
    const slots = new Slots(stride * worlds.length);
    for (const [index, world] of worlds.entries()) {
      this.#packMotions(world, slots, stride * index);
      this.#packWrenches(world, slots, stride * index + this.#gpuLayout.sizes.wrenchesAt);
    }
    return slots.numbers;
  }

  #packMotions({ inputs, controls }: WorldInput, slots: Slots, at: number): void {
    const { model, driven, sizes } = this.#gpuLayout;
    const placeOf = (curve: Curve | undefined): number[] => (curve && this.#places.get(curve)) ?? [0, 0];
    for (const [index, body] of driven.entries()) {
      const motion = inputs.motions[body];
      const { pos, quat } = frameAt(inputs.poses, Body.SIZE * body);
      const CURVE = [Math.round((motion?.start ?? 0) / model.dt), ...placeOf(motion?.path ?? motion?.drive)];
      slots.record(Motion, at, index, { CURVE, POS: pos, QUAT: quat });
    }
    for (const [joint, { kind, start, from, to, periods, spline }] of inputs.references.entries()) {
      slots.record(Aim, at + sizes.aimsAt, joint, {
        CURVE: [kind === "ramp" ? start : Math.round(start / model.dt), ...placeOf(spline), AIMS[kind]],
        VALUES: [from, to, periods, controls[joint]],
      });
    }
  }

  #packWrenches({ inputs }: WorldInput, slots: Slots, at: number): void {
    const { structure, massive } = this.#gpuLayout;
    const acting = inputs.wrenches.filter(({ on, index }) => on === "rod" || massive.includes(index));
    slots.put(at, [acting.length]);
    for (const [i, { on, index, at: along, force, torque }] of acting.entries()) {
      const [segment, place] = on === "rod" ? segmentAt(structure, index, along) : [NONE, massive.indexOf(index)];
      slots.record(Wrench, at + 1, i, { FORCE: [...force, segment], TORQUE: [...torque, place] });
    }
  }
}
