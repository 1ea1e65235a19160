// Shows that memory stays flat in long runs and over many builds, and that cost grows in proportion to the work.
import { parseArgs } from "node:util";
import { Scene } from "alloy-rods";
import { swinging_rope } from "alloy-rods/scenes";
import { buildOnOneCore, bytesInUse, timeRollout, warmMedian } from "./measure.mjs";
import { printSection, printTargets } from "./report.mjs";

const { values } = parseArgs({
  options: { minutes: { type: "string", default: "60" }, builds: { type: "string", default: "1000" } },
});
const [minutes, builds] = [Number(values.minutes), Number(values.builds)];
if (!(minutes > 0 && builds >= 10)) {
  console.error("Usage: npm run soak -- [--minutes 60] [--builds 1000]");
  process.exit(2);
}
const ROUTES = ["rod_vbd", "chain", "coupled"];
/** The engine's own caches and the collector move the reading by less than this many MB. */
const FLAT = 2;

/** A short clamped cable, whose end a force drags to and fro over the ground. */
function dragged(route) {
  const scene = new Scene({ physics_step: 0.005 });
  scene.add_ground();
  scene.add_rod("cable", { length: 0.15, radius: 0.003, segments: 4, pos: [0, 0, 0.01], clamp: "start", route });
  if (route === "coupled") scene.add_sphere("ball", { radius: 0.01, pos: [0.1, 0.1, 0.01] });
  return scene;
}

/** The memory in use after a tenth of `rounds` calls of `job`, and after all. */
async function growth(name, rounds, job) {
  const megabytes = [];
  for (let round = 1; round <= rounds; round++) {
    await job(round);
    if (round === Math.ceil(rounds / 10) || round === rounds) megabytes.push((await bytesInUse()) / 1e6);
  }
  return {
    name,
    "MB after a tenth": megabytes[0],
    "MB at the end": megabytes.at(-1),
    grown: megabytes.at(-1) - megabytes[0],
  };
}

async function longRun(route) {
  const sim = await buildOnOneCore(dragged(route));
  const row = await growth(`${minutes} simulated minutes on ${route}`, Math.ceil(30 * minutes), async (round) => {
    sim.apply_wrench("cable", { force: [0, round % 2 ? 0.02 : -0.02, 0], at: "end" });
    await sim.run(2, { record: ["cable.points"], every: 50 });
    await sim.contacts();
  });
  const { ok, problems } = sim.check();
  sim.close();
  if (!ok) throw new Error(`The run on ${route} failed: ${problems[0].what}`);
  return row;
}

async function buildOnce(round) {
  const sim = await buildOnOneCore(dragged(ROUTES[round % ROUTES.length]));
  await sim.step();
  sim.close();
}

/** The CPU seconds of one rollout of the swinging rope, and the memory that its sim and its recording hold. */
async function load({ worlds = 8, segments = 36, seconds = 0.1 }) {
  const sim = await buildOnOneCore(swinging_rope({ worlds, segments }));
  const kept = [];
  const rollout = async () => (kept[0] = await sim.run(seconds, { record: ["rope.points"] }));
  const cost = await warmMedian(() => (sim.reset(), timeRollout(sim, rollout)));
  const held = await bytesInUse();
  sim.close();
  kept.pop();
  return { cpu: cost * seconds, held };
}

/** Once a sim is out of reach, what it held is the fall in the memory in use. */
async function costOfLoad(sizes) {
  const { cpu, held } = await load(sizes);
  return { cpu, bytes: held - (await bytesInUse()) };
}

const flat = [];
for (const route of ROUTES) flat.push(await longRun(route));
flat.push(await growth(`${builds} builds`, builds, buildOnce));
printSection({ title: "Memory in use: the heap, typed arrays and WebAssembly", rows: flat });

const usual = await costOfLoad({});
const tenfold = [];
for (const more of [{ worlds: 80 }, { segments: 360 }, { seconds: 1 }]) {
  const { cpu, bytes } = await costOfLoad(more);
  tenfold.push({ "ten times the": Object.keys(more)[0], time: cpu / usual.cpu, memory: bytes / usual.bytes });
}
printSection({ title: "Growth over 8 worlds of a 36-segment rope for 0.1 s", rows: tenfold });

const targets = [
  { what: "MB grown", value: Math.max(...flat.map(({ grown }) => grown)), at_most: FLAT },
  {
    what: "growth at ten times the work",
    value: Math.max(...tenfold.flatMap(({ time, memory }) => [time, memory])),
    at_most: 15,
  },
];
printTargets(targets);
if (targets.some(({ value, at_most }) => !(value <= at_most))) process.exitCode = 1;
