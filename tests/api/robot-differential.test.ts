/**
 * Steps each file here with `servos: false`, on a shifted and turned mount, and in plain MuJoCo with the same step,
 * integrator and cone. They must agree, or a reason must name the element that makes them differ.
 */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import createMujoco from "@mujoco/mujoco";
import { expect, test } from "vitest";
import { conjugate, fromWxyz, multiply, rotate, toRotationVector } from "../../src/math/quat.ts";
import { dataPath, distance, NO_DATA, norm, quickOrFull, subtract } from "../support/index.ts";
import { openSim } from "../support/sims.ts";
import { ELEMENTS, generated, type MjcfModel } from "./mjcf-models.ts";
import { folderWith, warnings } from "./robots.ts";

const mj = await createMujoco({ print: () => {}, printErr: () => {} });
const [STEP, PERIOD, PERIODS] = [0.00125, 0.01, 40];
const OPTION = `<option timestep="${STEP}" integrator="discrete" cone="elliptic"/>`;
const MOUNT = { pos: [0.3, -0.2, 0.1], quat_xyzw: [0, 0, Math.SQRT1_2, Math.SQRT1_2] };
const TOLERANCE = 1e-4;

let loaded = 0;
function loadPlain(files: Record<string, string | Uint8Array>) {
  const folder = `/model${loaded++}`;
  for (const [name, contents] of Object.entries(files)) {
    mj.FS.mkdirTree(dirname(`${folder}/${name}`));
    mj.FS.writeFile(
      `${folder}/${name}`,
      name === "main.xml" ? String(contents).replace(/<\/mujoco>\s*$/, `${OPTION}$&`) : contents,
    );
  }
  const m = mj.MjModel.from_xml_path(`${folder}/main.xml`);
  return { m, d: new mj.MjData(m) };
}

/** The largest difference over the run of any link's position (m) or orientation (rad), or any sensor over its size. */
async function compare(path: string, files: Record<string, string | Uint8Array>, q?: string) {
  const { m, d } = loadPlain(files);
  if (q) mj.mj_resetDataKeyframe(m, d, mj.mj_name2id(m, mj.mjtObj.mjOBJ_KEY.value, q));
  const sim = await openSim({ dt: PERIOD, physics_step: STEP });
  sim.add_robot("r", { path, servos: false, q, ...MOUNT });
  await sim.ready();
  const { actuators, sensors } = sim.names();
  expect([actuators.length, sensors.length]).toEqual([m.nu, m.nsensor]);
  const toFile = conjugate(MOUNT.quat_xyzw);
  let worst = 0;
  for (let period = 0; period < PERIODS; period++) {
    if (period % 15 === 5) {
      actuators.forEach((name, i) => {
        const [lo, hi] = m.actuator_ctrlrange.subarray(2 * i);
        const wave = Math.sin(period + 2 * i);
        sim.set_controls({ [name]: (d.ctrl[i] = hi - lo > 20 ? hi * Math.abs(wave) : 0.6 * wave) });
      });
    }
    await sim.step();
    for (let step = 0; step < Math.round(PERIOD / STEP); step++) mj.mj_step(m, d);
    sensors
      .flatMap((name) => sim.get(`${name}.value`))
      .forEach((value, i) => {
        worst = Math.max(worst, Math.abs(value - d.sensordata[i]) / Math.max(1, Math.abs(value)));
      });
    mj.mj_kinematics(m, d);
    for (let body = 1; body < m.nbody; body++) {
      const link = `r/${mj.mj_id2name(m, mj.mjtObj.mjOBJ_BODY.value, body)}`;
      const pos = rotate(toFile, subtract(sim.get(`${link}.pos`), MOUNT.pos));
      const turn = multiply(
        conjugate(fromWxyz(d.xquat.subarray(4 * body))),
        multiply(toFile, sim.get(`${link}.quat_xyzw`)),
      );
      worst = Math.max(
        worst,
        distance(pos, [...d.xpos.subarray(3 * body, 3 * body + 3)]),
        norm(toRotationVector(turn)),
      );
    }
  }
  for (const handle of [d, m]) handle.delete();
  return { worst, reasons: sim.routes().r.reasons.join("\n") };
}

async function judge({ mjcf, files, q, differs }: MjcfModel) {
  const all = { "main.xml": mjcf, ...files };
  const { worst, reasons } = await compare(join(folderWith(all), "main.xml"), all, q);
  if (differs === undefined) return expect(worst).toBeLessThan(TOLERANCE);
  expect(worst).toBeGreaterThan(TOLERANCE);
  expect(reasons).toContain(differs);
}

test.each(Object.entries(ELEMENTS))("as in MuJoCo, or with a reason: %s", (_, model) => judge(model));

test.each(Array.from({ length: quickOrFull(25, 500) }, (_, seed) => seed))("as in MuJoCo: generated model %i", (seed) =>
  judge(generated(seed)),
);

test.for([
  ["ur5e", "ur5e.xml", "home"],
  ["robotiq_2f85", "2f85.xml", undefined],
])("as in MuJoCo: the maker's %s", async ([folder, name, q], context) => {
  if (NO_DATA) context.skip(NO_DATA);
  warnings();
  const meshes = readdirSync(dataPath("robots", folder, "assets"));
  const files = Object.fromEntries(
    meshes.map((mesh) => [`assets/${mesh}`, readFileSync(dataPath("robots", folder, "assets", mesh))]),
  );
  // Plain MuJoCo cannot do without a visual mesh that is missing, so its copy loses that mesh and its geom.
  let text = readFileSync(dataPath("robots", folder, name), "utf8");
  for (const [element, mesh, stem] of text.matchAll(/<mesh [^>]*file="((\w+)\.\w+)"[^>]*>/g)) {
    if (!meshes.includes(mesh))
      text = text.replace(element, "").replace(new RegExp(`<geom [^>]*mesh="${stem}"[^>]*>`), "");
  }
  const { worst } = await compare(dataPath("robots", folder, name), { ...files, "main.xml": text }, q);
  expect(worst).toBeLessThan(TOLERANCE);
});
