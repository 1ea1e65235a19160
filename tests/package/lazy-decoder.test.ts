import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const HOOK = `export function resolve(name, context, next) {
  if (name === "jschardet") throw new Error("the detector loads");
  return next(name, context);
}`;
const SCRIPT = `import { register } from "node:module";
register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOK)}`)});
const { build } = await import("alloy-rods");
const sim = await build();
sim.add_rod("cable", { length: 0.4, radius: 0.003 });
sim.add_rod("chain", { length: 0.4, radius: 0.003, pos: [0, 1, 0], segments: 4, route: "chain" });
await sim.run(0.05);
console.log("stepped");
await sim.reset();
sim.add_mesh("part", { path: "part.obj" });
await sim.ready().catch((error) => console.log(error.message));`;

test("the detector of encodings loads only when a file is read", () => {
  const options = { cwd: fileURLToPath(new URL("../..", import.meta.url)), input: SCRIPT, encoding: "utf8" } as const;
  expect(execFileSync(process.execPath, ["--input-type=module"], options)).toMatch(/^stepped\n.*the detector loads/s);
});
