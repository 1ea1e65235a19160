import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { preview } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../api/robots.ts";
import { visit } from "../support/browser.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const IMPORT_PATHS = Object.keys(exports).filter((path) => exports[path].types);

const SCRIPT = `${IMPORT_PATHS.map((path, i) => `import * as part${i} from "alloy-rods${path.slice(1)}"; window.part${i} = part${i};`).join("\n")}
import { build } from "alloy-rods";
window.drop = async (route, threads) => {
  const sim = await build({ worlds: 2, threads });
  sim.add_rod("cable", { length: 0.4, radius: 0.003, pos: [0, 0, 1], segments: 8, route });
  return sim.run(0.2).then(() => 1 - sim.get("cable.points", { world: 1 })[0][2], String);
};
window.sweepThrow = async () => {
  const { sweep, throw_trial } = await import("alloy-rods/search");
  return sweep(throw_trial({ segments: 12 }), { grid: { tip_mass: [0.05] }, repeats: 1 });
};
window.exportGlb = async () => {
  const { record, to_glb } = await import("alloy-rods/io");
  const sim = await build();
  sim.add_rod("cable", { length: 0.4, radius: 0.003 });
  return String.fromCharCode(...(await to_glb(await record(sim, 0.05))).subarray(0, 4));
};
window.solveProgram = async () => {
  const { bestChange } = await import("./node_modules/alloy-rods/dist/flying-knot/learn/program.js");
  return bestChange({ values: [-5], slopes: [[1]] }, 1e-3, { values: [0], slopes: [[1]], bounds: [[-2, 2]] });
};
window.firstLink = async () => {
  const sim = await build();
  sim.add_robot("r", { path: "arm.urdf" });
  await sim.ready();
  return sim.names().bodies[0];
};
window.xacroLink = async () => {
  const sim = await build();
  sim.add_robot("r", { path: "arm.xacro" });
  await sim.ready();
  return sim.names().bodies[0];
};`;
const FREE_FALL = (9.81 * 0.2 ** 2) / 2;

/** Bundles the script with the built package, and opens it. */
async function open(skip, entryPoints, options = {}) {
  const root = folderWith({
    "main.js": SCRIPT,
    "node_modules/.keep": "",
    "dist/index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    "dist/arm.urdf": Buffer.from('<robot name="r"><link name="Träger\x961"/></robot>', "latin1"),
    "dist/arm.xacro": `<robot name="r"><link name="link\${load_yaml('arm.yaml').count + 1}"/></robot>`,
    "dist/arm.yaml": "count: 2",
  });
  symlinkSync(ROOT, join(root, "node_modules/alloy-rods"), "junction");
  await build({ absWorkingDir: root, entryPoints, outdir: "dist", bundle: true, logLevel: "error", ...options });
  const server = await preview({ root, configFile: false, preview: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => server.close());
  return visit(skip, server.resolvedUrls.local[0]);
}

test.for(["iife", "esm"])(
  "with no configuration, %s runs both engines and says what workers need",
  async (format, { skip }) => {
    const { page } = await open(skip, ["main.js"], { format });
    expect(await page.evaluate("drop('rod_vbd', 1)")).toBeCloseTo(FREE_FALL, 1);
    expect(await page.evaluate("drop('chain', 1)")).toBeCloseTo(FREE_FALL, 1);
    expect(await page.evaluate("firstLink()")).toBe("r/Träger–1");
    expect(await page.evaluate("xacroLink()")).toBe("r/link3");
    expect(await page.evaluate("solveProgram()")).toEqual([expect.closeTo(2, 4)]);
    expect(await page.evaluate("exportGlb()")).toBe("glTF");
    expect(await page.evaluate("sweepThrow()")).toMatchObject({ cells: [{ params: { tip_mass: 0.05 } }] });
    expect(await page.evaluate("drop('rod_vbd', 2)")).toMatch(/^SimulationError.*fix: .*worker=alloy-rods\/worker/s);
  },
);

test("with the worker's entry point, both engines run on workers", async ({ skip }) => {
  const entryPoints = { main: "main.js", worker: "alloy-rods/worker" };
  const { page, workers, complaints } = await open(skip, entryPoints, { format: "esm" });
  expect(await page.evaluate("drop('rod_vbd', 2)")).toBeCloseTo(FREE_FALL, 1);
  expect(await page.evaluate("drop('chain', 2)")).toBeCloseTo(FREE_FALL, 1);
  expect([workers.length, complaints]).toEqual([4, []]);
});
