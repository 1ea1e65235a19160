import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const HOOK = `export function resolve(name, context, next) {
  if (/^(py-ast|yaml|@gltf-transform)/.test(name)) throw new Error("a parser loads");
  return next(name, context);
}`;
const SCRIPT = `import { register } from "node:module";
register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOK)}`)});
const { build } = await import("alloy-rods");
for (const name of ["base", "$" + "{1}"]) {
  const sim = await build({ threads: 1 });
  sim.add_robot("r", { urdf: '<robot name="r"><link name="' + name + '"/></robot>' });
  console.log(await sim.ready().then(() => "ready", (error) => error.message));
}`;

test("a plain URDF loads without the parsers of Python, YAML and glTF", () => {
  const options = { cwd: fileURLToPath(new URL("../..", import.meta.url)), input: SCRIPT, encoding: "utf8" } as const;
  expect(execFileSync(process.execPath, ["--input-type=module"], options)).toMatch(/^ready\n.*a parser loads/s);
});
