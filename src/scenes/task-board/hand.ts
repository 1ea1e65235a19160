/** Moves the fingertips of a task board's arm along straight lines, in every world at once. */
import type { Sim } from "../../index.ts";
import {
  conjugate,
  fromRotationVector,
  multiply,
  quatAt,
  rotate,
  toRotationVector,
  type Quat,
} from "../../math/quat.ts";
import { add, lerp, scale, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import { solve_ik, solve_ik_path } from "../../motion/ik.ts";

export interface Pose {
  pos: Vec3;
  quat: Quat;
}

/** The pose `local`, given in the frame `frame`, in the world. */
export function within(frame: Pose, local: Pose): Pose {
  return { pos: add(frame.pos, rotate(frame.quat, local.pos)), quat: multiply(frame.quat, local.quat) };
}

/** The pose `pose` as seen from the frame `frame`. */
export function seenFrom(frame: Pose, pose: Pose): Pose {
  const back = conjugate(frame.quat);
  return { pos: rotate(back, subtract(pose.pos, frame.pos)), quat: multiply(back, pose.quat) };
}

export function poseOf(sim: Sim, body: string, world: number): Pose {
  return { pos: vec3At(sim.get(`${body}.pos`, { world })), quat: quatAt(sim.get(`${body}.quat_xyzw`, { world })) };
}

/** A move is a spline through this many spans, each solved by inverse kinematics. */
const SPANS = 6;

export class Hand {
  readonly #sim: Sim;
  readonly #link: string;
  readonly #offset: Vec3;
  readonly #arm: ReturnType<Sim["kinematics"]>;
  /** Each world's joint targets and fingertips at the end of the last move. */
  readonly #aims: { q: number[]; pose: Pose }[];

  /** The fingertips lie `reach` metres along the z axis of `link`. */
  constructor(sim: Sim, link: string, reach: number) {
    this.#sim = sim;
    this.#link = link;
    this.#offset = [0, 0, reach];
    this.#arm = sim.kinematics("arm");
    this.#aims = Array.from({ length: sim.worlds }, (_, world) => ({
      q: this.#arm.joints.map((joint) => sim.get(`${joint}.q`, { world })),
      pose: within(poseOf(sim, link, world), { pos: this.#offset, quat: [0, 0, 0, 1] }),
    }));
  }

  /** Where the fingertips were last sent. */
  aim(world: number): Pose {
    return this.#aims[world].pose;
  }

  /** By how many metres the fingertips would miss a pose in world 0. */
  shortfall({ pos, quat }: Pose): number {
    const [link, offset, start] = [this.#link, this.#offset, this.#aims[0].q];
    return solve_ik(this.#arm, { link, offset, position: pos, quat_xyzw: quat, start }).position_error;
  }

  /** Goes to each world's goal, starting and ending at rest. */
  async move(seconds: number, goal: (world: number) => Pose): Promise<void> {
    const shares = Array.from({ length: SPANS + 1 }, (_, i) => i / SPANS);
    const eased = shares.map((share) => share ** 3 * (10 - 15 * share + 6 * share ** 2));
    this.#aims.forEach(({ q: start, pose: from }, world) => {
      const to = goal(world);
      const turn = toRotationVector(multiply(to.quat, conjugate(from.quat)));
      const path = solve_ik_path(this.#arm, {
        link: this.#link,
        offset: this.#offset,
        positions: eased.map((share) => lerp(from.pos, to.pos, share)),
        quats_xyzw: eased.map((share) => multiply(fromRotationVector(scale(turn, share)), from.quat)),
        start,
      });
      const q = Object.fromEntries(this.#arm.joints.map((joint, j) => [joint, path.map((solved) => solved.q[j])]));
      this.#sim.track("arm", { times: shares.map((share) => share * seconds), q, world });
      this.#aims[world] = { q: path[SPANS].q, pose: to };
    });
    await this.#sim.run(seconds);
  }

  /** Goes straight up or down to a height above the board. */
  async moveToHeight(seconds: number, height: number): Promise<void> {
    await this.move(seconds, (world) => {
      const { pos, quat } = this.aim(world);
      return { pos: [pos[0], pos[1], height], quat };
    });
  }
}
