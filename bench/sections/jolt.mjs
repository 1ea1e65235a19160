import { materials, Scene } from "alloy-rods";
import { buildOnOneCore, medians, OURS, timeRollout, warmMedian } from "../measure.mjs";
import { exactFrames, FRAME, JOLT, runJolt } from "../peers/jolt.mjs";

export const title = "Jolt's rods at equal error: a rope that swings for 2 s, and a cantilever that settles for 0.4 s";

/** Jolt's ladder, from 8 to 1024. Its cost grows with the iterations alone, so each rung takes its best inertia. */
const ITERATIONS = Array.from({ length: 29 }, (_, rung) => Math.round(8 * 2 ** (rung / 4)));
const INERTIA_FACTORS = [1, 4, 16, 32, 64, 128, 256, 512, 1024, 2048];
/** In seconds. A quarter of this step moves our rope by 0.02 mm. */
const CONVERGED_STEP = FRAME / 256;
/** Our rods sleep when no node moves by this many radii a second. */
const SLEEP_RATE = 1e-6;

const distance = (a, b) => Math.hypot(...a.map((value, k) => value - b[k]));

/** The root mean square of the distances between two runs' nodes, over all frames, in mm. */
function millimetresBetween(frames, reference) {
  const squares = frames.flatMap((nodes, frame) => nodes.map((node, i) => distance(node, reference[frame][i]) ** 2));
  return 1e3 * Math.sqrt(squares.reduce((sum, square) => sum + square) / squares.length);
}

/** The largest error in the tip's drop over the last 0.1 s, in %. A tip that only passes through `sag` gains nothing. */
function sagError(frames, sag) {
  const last = frames.slice(-Math.round(0.1 / FRAME));
  return 100 * Math.max(...last.map((nodes) => Math.abs(-nodes.at(-1)[2] / sag - 1)));
}

function rodOf(material, shape) {
  const { density, youngs, bend_youngs = youngs } = materials()[material];
  const area = Math.PI * shape.radius ** 2;
  const EI = (bend_youngs.value * area * shape.radius ** 2) / 4;
  return { material, ...shape, density: density.value * area, EA: youngs.value * area, EI };
}

function ourScene({ material, length, radius, segments, pitch, damping_ratio }, physics_step) {
  const scene = new Scene({ dt: FRAME, physics_step });
  const direction = [Math.cos(pitch), 0, Math.sin(pitch)];
  const shape = { length, radius, direction, segments };
  scene.add_rod("rod", { material, ...shape, damping_ratio, clamp: "start", route: "rod_vbd" });
  return scene;
}

async function ourFrames(sim, seconds) {
  const frames = [];
  sim.reset();
  while (frames.length < Math.round(seconds / FRAME)) {
    await sim.step();
    frames.push(sim.get("rod.points"));
  }
  return frames;
}

/** Undamped, and let go 30° from the vertical. The two clamps differ, so each is held to its own converged motion. */
async function swingingRope() {
  const shape = { length: 1.1, radius: 0.005, segments: 36, pitch: -Math.PI / 3 };
  const [rod, seconds] = [{ ...rodOf("cotton_cord", shape), damping_ratio: 0, drag: 0 }, 2];
  const fine = await buildOnOneCore(ourScene(rod, CONVERGED_STEP));
  const [converged, exact] = [await ourFrames(fine, seconds), exactFrames(rod, seconds)];
  fine.close();
  return {
    scene: "rope",
    rod,
    seconds,
    measured: "shape (mm)",
    ourError: (frames) => millimetresBetween(frames, converged),
    joltError: (frames) => millimetresBetween(frames, exact),
  };
}

/** Both damp the first mode alike. We are held to the continuous elastica, and Jolt only to its own chain at rest. */
function cantilever() {
  const beam = rodOf("cable_usb_composite", { length: 0.1, radius: 0.003, segments: 20, pitch: 0 });
  const [damping_ratio, firstMode] = [0.7, 3.516 * Math.sqrt(beam.EI / (beam.density * beam.length ** 4))];
  const rod = { ...beam, damping_ratio, drag: 2 * damping_ratio * firstMode };
  // In metres, at λ g L³ / EI = 0.66136.
  const elasticaSag = 8.22225e-3;
  const chainSag = -exactFrames(rod, 1).at(-1).at(-1)[2];
  return {
    scene: "cantilever",
    rod,
    seconds: 0.4,
    measured: "sag (%)",
    ourError: (frames) => sagError(frames, elasticaSag),
    joltError: (frames) => sagError(frames, chainSag),
  };
}

/** Jolt's cheapest setting whose error is at most `allowed`, or else its most accurate. */
function climb({ rod, seconds, joltError }, allowed) {
  let best = { error: Infinity };
  for (const iterations of ITERATIONS) {
    for (const inertiaFactor of INERTIA_FACTORS) {
      const error = joltError(runJolt(rod, seconds, { iterations, inertiaFactor }).frames);
      if (error < best.error) best = { error, iterations, inertiaFactor };
    }
    if (best.error <= allowed) break;
  }
  return best;
}

/** Jolt runs with sleep turned off, so our rod must still be moving in every frame. */
function checkAwake({ scene, rod }, frames) {
  const speeds = frames.slice(1).map((nodes, frame) => {
    return Math.max(...nodes.map((node, i) => distance(node, frames[frame][i]))) / FRAME;
  });
  if (Math.min(...speeds) < SLEEP_RATE * rod.radius)
    throw new Error(`The ${scene} comes to rest, so sleep would count towards its ratio. Shorten the run.`);
}

async function compare(trial) {
  const { scene, rod, seconds, measured } = trial;
  const sim = await buildOnOneCore(ourScene(rod));
  const frames = await ourFrames(sim, seconds);
  checkAwake(trial, frames);
  const error = trial.ourError(frames);
  const best = climb(trial, error);
  const timers = {
    ours: () => (sim.reset(), timeRollout(sim, () => sim.run(seconds))),
    jolt: () => runJolt(rod, seconds, best).cost,
  };
  // The climb has warmed Jolt up.
  await warmMedian(timers.ours);
  const costs = await medians(timers, 31);
  const ours = { scene, name: OURS, step: sim.physics_step, cost: costs.ours, error, of: measured };
  sim.close();
  const jolt = {
    scene,
    name: JOLT,
    step: FRAME / best.iterations,
    cost: costs.jolt,
    error: best.error,
    of: measured,
    "cost over ours": costs.jolt / costs.ours,
    iterations: String(best.iterations),
    "inertia factor": String(best.inertiaFactor),
    note: best.error <= error ? "its cheapest at our error" : "its best: no setting reaches our error",
  };
  return [ours, jolt];
}

export async function measure() {
  return { rows: [...(await compare(await swingingRope())), ...(await compare(cantilever()))] };
}
