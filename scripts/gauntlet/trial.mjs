import { build } from "../../src/index.ts";
import { FAMILIES } from "./families.mjs";
import { randomFor } from "./random.mjs";
import { Stage } from "./stage.mjs";

export const FAMILY_NAMES = Object.keys(FAMILIES);
export const OUTCOMES = ["right", "warned", "INVALID", "silently wrong"];
const MOST_INVALID = 0.005;

/** The families take turns, so an index names the same scene in every run of a seed. */
export function drawScene(seed, index) {
  const family = FAMILY_NAMES[index % FAMILY_NAMES.length];
  return { seed, index, family, parameters: FAMILIES[family].draw(randomFor(seed, index)) };
}

/** The first `count` indices, of one family if it is given. */
export const indicesOf = (count, family) =>
  Array.from({ length: count }, (_, i) => (family ? i * FAMILY_NAMES.length + FAMILY_NAMES.indexOf(family) : i));

export function setScene({ family, parameters }) {
  const stage = new Stage();
  return { stage, ...FAMILIES[family].set(stage, parameters) };
}

function readFrame(sim, { rods, shapes, attachments }) {
  const byName = (names, read) => Object.fromEntries(names.map((name) => [name, read(name)]));
  const namesOf = (objects) => objects.map(({ name }) => name);
  return {
    t: sim.t,
    points: byName(namesOf(rods), (name) => sim.get(`${name}.points`)),
    poses: byName(namesOf(shapes), (name) => ({ pos: sim.get(`${name}.pos`), quat: sim.get(`${name}.quat_wxyz`) })),
    forces: byName(attachments, (name) => sim.get(`${name}.force`)),
  };
}

/** Plays a scene. Gives its frames, and apart from them what the library said. */
export async function perform({ stage, play }, physicsStep) {
  const sim = await build(stage.scene, { threads: 1, physics_step: physicsStep });
  try {
    await sim.ready();
    const frames = [readFrame(sim, stage)];
    sim.on("step", () => frames.push(readFrame(sim, stage)));
    // A listener keeps a failed world off the console.
    sim.on("health", () => {});
    await play(sim, (seconds, targets) => sim.run(sim.dt * Math.max(1, Math.round(seconds / sim.dt)), { targets }));
    const [{ ok, problems }, routes] = [sim.check(), sim.routes()];
    return {
      frames,
      route: [...new Set(stage.rods.map(({ name }) => routes[name].route))].sort().join("+"),
      invalid: !ok,
      flags: sim.health().worlds[0].seen_flags,
      problems: problems.map(({ what }) => what),
    };
  } finally {
    sim.close();
  }
}

/** Health has no say in whether a scene is wrong, only in whether the user was told. */
export function judge(checks, { frames, invalid, flags, problems }) {
  const said = flags.length > 0 ? [flags.join(" ")] : problems;
  if (invalid) return { outcome: "INVALID", reasons: said };
  const failures = checks.map((check) => check(frames)).filter(Boolean);
  if (said.length > 0) return { outcome: "warned", reasons: [...said, ...failures] };
  return { outcome: failures.length > 0 ? "silently wrong" : "right", reasons: failures };
}

export async function runScene(seed, index, physicsStep) {
  const drawn = drawScene(seed, index);
  const before = process.cpuUsage();
  const verdict = await attempt(drawn, physicsStep);
  const { user, system } = process.cpuUsage(before);
  return { ...drawn, ...verdict, cpuSeconds: (user + system) / 1e6 };
}

async function attempt(drawn, physicsStep) {
  let set, performance;
  try {
    set = setScene(drawn);
    performance = await perform(set, physicsStep);
  } catch (error) {
    return { route: "none", outcome: "INVALID", reasons: [`it threw ${error}`] };
  }
  return { route: performance.route, ...judge(set.checks, performance) };
}

export const countOf = (results, wanted) => results.filter(({ outcome }) => outcome === wanted).length;

export const passes = (results) =>
  countOf(results, "silently wrong") === 0 && countOf(results, "INVALID") <= MOST_INVALID * results.length;
