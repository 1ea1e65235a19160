/** Where a rod buckles: a column under Euler's load, a ring under Michell's twist, and a twisted loop into a plectoneme. */
import type { BuildOptions, Sim } from "../../index.ts";
import { writhe } from "../../knots/index.ts";
import { add, cross, dot, norm, scale, type Vec3 } from "../../math/vec3.ts";
import { between, law, type Law } from "../law.ts";
import { largest, last, mean, pairwise, sample, spread, sum } from "../rigs/curves.ts";
import { addSpringSteel, NO_GRAVITY, steel, usb, type Section } from "../rigs/rods.ts";
import { addHandle, loadEnd, touchesItself, watch } from "../rigs/running.ts";
import type { Trial } from "../trial.ts";

type Column = Section & { damping_ratio: number };

export const COLUMN_LENGTH = 0.1;
/** The steel keeps the default damping, at which a poor solver flutters. */
export const COLUMNS = { usb: { ...usb(), damping_ratio: 0.2 }, steel: { ...steel(0.001), damping_ratio: 0.02 } };
export const eulerLoad = ({ EI }: Column): number => (Math.PI ** 2 * EI) / (4 * COLUMN_LENGTH ** 2);

export async function buildColumn(
  trial: Trial,
  { options, damping_ratio }: Column,
  scene: BuildOptions = NO_GRAVITY,
): Promise<Sim> {
  const sim = await trial.build(scene);
  addSpringSteel(sim);
  sim.add_rod("rod", { ...options, length: COLUMN_LENGTH, segments: 20, clamp: "start", damping_ratio });
  return sim;
}

/** The tip's distance from the column's axis over half a second, after `wait` seconds. */
export async function tipDeflections(sim: Sim, wait: number): Promise<number[]> {
  await sim.run(wait);
  return watch(sim, 0.5, () => Math.hypot(...last(sim.get("rod.points")).slice(1)));
}

/** Loads a column with `times` Euler's load, nudges it sideways, and lets it find its rest. */
async function nudgedColumn(trial: Trial, column: Column, times: number): Promise<number[]> {
  const load = times * eulerLoad(column);
  const sim = await buildColumn(trial, column);
  await loadEnd(sim, "rod", { force: [-load, 6e-4 * load, 8e-4 * load] });
  await sim.run(0.3);
  sim.apply_wrench("rod", { force: [-load, 0, 0], at: "end" });
  return tipDeflections(sim, 2.5);
}

const BOTH_COLUMNS = (["usb", "steel"] as const).map((column) => ({ column }));

export const RING_RADIUS = 0.05;
export const RING = { ...usb(0.002).options, closed: true, rest: "straight", segments: 60 } as const;

/** A circle, bent into a saddle that rises `warp` times its radius. */
export const circle = (warp = 0): Vec3[] =>
  sample(360, (s) =>
    scale([Math.cos(2 * Math.PI * s), Math.sin(2 * Math.PI * s), warp * Math.cos(4 * Math.PI * s)], RING_RADIUS),
  );

/** A ring whose EI / GJ is `ratio`, two seconds after it is given `times` Michell's twist. */
async function twistedRing(trial: Trial, ratio: number, times: number): Promise<{ sim: Sim; twist: number }> {
  const twist = times * 2 * Math.PI * Math.sqrt(3) * ratio;
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("ring", { ...RING, points: circle(0.001), GJ: usb(0.002).EI / ratio, twist });
  await sim.run(2);
  return { sim, twist };
}

const RATIOS = { fixed: [{ ratio: 0.7 }, { ratio: 1.5 }], ranges: { ratio: between(0.7, 1.5) } };

/** The writhe of a rod whose ends are continued along the x axis. */
const writheOnAxis = (sim: Sim): number => writhe([[-1e3, 0, 0], ...sim.get("rod.points"), [1e3, 0, 0]]);

function plectonemeLaw(id: string, name: string, section: Section, span: number): Law {
  return law(id, `a ${name} twisted into a plectoneme keeps twist plus writhe at the turns put in`, {
    fixed: [{ turns: 6, slack: 0.75 }],
    ranges: { turns: between(5, 8), slack: between(0.6, 0.9) },
    draws: [1, 4],
    async check(trial, { turns, slack }) {
      const loop = sample(200, (s) => [span * (0.1 + 0.8 * s), 0, -slack * span * Math.sin(Math.PI * s) ** 2]);
      const sim = await trial.build({ dt: 0.05 });
      addSpringSteel(sim);
      const points = [[0, 0, 0], ...loop, [span, 0, 0]];
      sim.add_rod("rod", {
        ...section.options,
        points,
        segments: 60,
        rest: "straight",
        clamp: "start",
        damping_ratio: 0.1,
      });
      addHandle(sim, "chuck", [span, 0, 0]);
      sim.attach("jaws", { rod: "rod", at: "end", to: "chuck", joint: "weld" });
      const seconds = trial.quickOrFull(3, 6);
      sim.drive("chuck", { angular_velocity: [(2 * Math.PI * turns) / seconds, 0, 0], duration: seconds });
      await sim.ready();
      const frames = await watch(sim, seconds + 0.5, async () => ({
        error: sum(sim.get("rod.twist")) / (2 * Math.PI) + writheOnAxis(sim) - turns * Math.min(1, sim.t / seconds),
        touching: await touchesItself(sim, "rod"),
      }));
      trial.below("turns lost", largest(frames.map(({ error }) => Math.abs(error))), 0.05);
      trial.above("writhe", writheOnAxis(sim), 1.5);
      trial.above("frames in contact", frames.filter(({ touching }) => touching).length, 5);
    },
  });
}

export const ROD_STABILITY: Law[] = [
  law("R9", "a twisted ring stays flat at 0.95 of Michell's twist", {
    ...RATIOS,
    async check(trial, { ratio }) {
      const points = (await twistedRing(trial, ratio, 0.95)).sim.get("ring.points");
      const area = pairwise(points, cross).reduce(add);
      const thickness = spread(points.map((point) => dot(point, area))) / norm(area);
      trial.below("thickness over radius", thickness / RING_RADIUS, 1e-4);
    },
  }),

  law("R9b", "it buckles at 1.05, trading twist for writhe", {
    ...RATIOS,
    async check(trial, { ratio }) {
      const { sim, twist } = await twistedRing(trial, ratio, 1.05);
      const coils = writhe(sim.get("ring.points").slice(0, -1), { closed: true });
      trial.above("writhe", coils, 0.1);
      // The twists are even, so the joint that closes the ring holds as much as any other.
      const turns = (mean(sim.get("ring.twist")) * RING.segments) / (2 * Math.PI);
      trial.near("twist plus writhe", turns + coils, twist / (2 * Math.PI), { absolute: 0.01, unit: "turns" });
    },
  }),

  law("R15", "a clamped column stays straight at 0.95 of Euler's load", {
    fixed: BOTH_COLUMNS,
    async check(trial, { column }) {
      trial.below(
        "deflection over length",
        largest(await nudgedColumn(trial, COLUMNS[column], 0.95)) / COLUMN_LENGTH,
        1e-5,
      );
    },
  }),

  law("R15b", "it buckles at 1.05 of Euler's load, without flutter", {
    fixed: BOTH_COLUMNS,
    async check(trial, { column }) {
      const deflections = await nudgedColumn(trial, COLUMNS[column], 1.05);
      // The elastica has P / Euler's load = (2K/π)² and deflection / L = 2k/K, with K the elliptic integral of modulus k.
      trial.near("deflection over length", last(deflections) / COLUMN_LENGTH, 0.381, { relative: 0.03 });
      trial.below("flutter over length", spread(deflections) / COLUMN_LENGTH, 1e-5);
    },
  }),

  plectonemeLaw("R17", "steel wire", steel(0.0005), 0.15),
  plectonemeLaw("R17b", "USB cable", usb(), 0.25),
];
