/** A clamped copper wire under an end moment, and the theory of J2 plasticity over its round section. */
import type { Sim } from "../../index.ts";
import { scale, type Vec3 } from "../../math/vec3.ts";
import type { Trial } from "../trial.ts";
import { last, pairwise, sum } from "./curves.ts";
import { NO_GRAVITY } from "./rods.ts";
import { ramp } from "./running.ts";
import { bisect } from "./theory.ts";

const [LENGTH, RADIUS] = [0.2, 0.001];
const [YOUNGS, SHEAR, YIELD, HARDENING] = [115e9, 115e9 / 2.68, 69e6, 603e6];

type Kind = "bend" | "twist";

interface Loading {
  axis: Vec3;
  /** The moment, and the strain (curvature, or twist per length), at which the surface yields. */
  moment: number;
  strain: number;
  /** The stiffness that is left beyond that, as a fraction of the elastic one. */
  left: number;
  /** The moment without hardening at `k` times the yield strain, over the yield moment. */
  ideal(k: number): number;
  /** The wire's strain now. */
  read(sim: Sim): number;
}

export const LOADINGS: Record<Kind, Loading> = {
  bend: {
    axis: [0, 0, 1],
    moment: (YIELD * Math.PI * RADIUS ** 3) / 4,
    strain: YIELD / (YOUNGS * RADIUS),
    left: HARDENING / (YOUNGS + HARDENING),
    ideal: (k) => (2 / Math.PI) * (k * Math.asin(1 / k) + ((5 - 2 / k ** 2) / 3) * Math.sqrt(1 - 1 / k ** 2)),
    read(sim) {
      const headings = pairwise(sim.get("wire.points"), (a, b) => Math.atan2(b[1] - a[1], b[0] - a[0]));
      return (last(headings) - headings[0]) / LENGTH;
    },
  },
  twist: {
    axis: [1, 0, 0],
    moment: ((YIELD / Math.sqrt(3)) * Math.PI * RADIUS ** 3) / 2,
    strain: YIELD / Math.sqrt(3) / (SHEAR * RADIUS),
    left: HARDENING / (3 * SHEAR + HARDENING),
    ideal: (k) => 4 / 3 - 1 / (3 * k ** 3),
    read: (sim) => sum(sim.get("wire.twist")) / LENGTH,
  },
};

/** Theory's strain under `load` times the yield moment. */
export function strainAt(kind: Kind, load: number): number {
  const { strain, left, ideal } = LOADINGS[kind];
  return strain * (load <= 1 ? load : bisect((k) => (1 - left) * ideal(k) + left * k - load, 1, 100));
}

export async function copperWire(trial: Trial): Promise<Sim> {
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("wire", { material: "copper_c110", radius: RADIUS, length: LENGTH, segments: 12, clamp: "start" });
  return sim;
}

/** Takes the end moment from `from` to `to` times the yield moment, and returns the strain there. */
export async function loadWire(sim: Sim, kind: Kind, from: number, to: number, seconds = 4): Promise<number> {
  const { axis, moment, read } = LOADINGS[kind];
  await ramp(sim, seconds, (s) =>
    sim.apply_wrench("wire", { torque: scale(axis, moment * (from + s * (to - from))), at: "end" }),
  );
  await sim.run(0.5);
  return read(sim);
}
