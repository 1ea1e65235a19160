// Node takes about a millisecond for each module that it loads, and a first step needs over 200, half of them zod's.
// This moves the modules that are always loaded together into one file, and leaves in each one's place a file that
// points there. Rolldown keeps a `const` as it is: a bundler that writes `var` would slow the solver down.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

/** Each bundle holds these modules and what they import, unless an earlier bundle does. */
const BUNDLES = {
  core: ["index.js", "solvers/rod/engine.js"],
  mujoco: ["solvers/mujoco/index.js", "solvers/coupled/engine.js"],
  robots: ["solvers/mujoco/robot/describe.js"],
};
/** The packages that go into them. Two are CommonJS, which a browser's worker cannot import. */
const PACKAGES = ["zod", "eventemitter3", "pure-rand", "@xmldom/xmldom"];
const ZOD_IMPORT = 'import * as z from "zod";';

const DIST = fileURLToPath(new URL("../dist", import.meta.url));
const read = (path) => readFileSync(path, "utf8");
const pathFrom = (folder, file) => relative(folder, file).replaceAll("\\", "/");

/** Points every module at one that holds only the parts of zod in use. */
async function narrowZod() {
  const narrow = resolve(DIST, "generated/zod.js");
  const used = new Set();
  for (const name of readdirSync(DIST, { recursive: true })) {
    const path = resolve(DIST, name);
    const code = name.endsWith(".js") ? read(path) : "";
    if (!code.includes(ZOD_IMPORT)) continue;
    for (const [, member] of code.matchAll(/(?<![\w$])(?<![^.]\.)z\s*\.([A-Za-z]\w*)/g)) used.add(member);
    writeFileSync(path, code.replace(ZOD_IMPORT, `import * as z from "./${pathFrom(dirname(path), narrow)}";`));
  }
  const zod = await import("zod");
  const members = [...used].filter((member) => member in zod).sort();
  writeFileSync(narrow, `export { ${members.join(", ")} } from "zod";\n`);
}

/** These modules, and those of the package that they import statically. */
function closureOf(roots) {
  const found = new Set(roots.map((root) => resolve(DIST, root)));
  for (const path of found) {
    const code = read(path);
    if (code.includes("import.meta")) throw new Error(`${path} finds files by its own place, so it cannot be bundled.`);
    for (const [, specifier] of code.matchAll(/^(?:import|export) .*from "(\..*)";$/gm))
      found.add(resolve(dirname(path), specifier));
  }
  return found;
}

export async function bundleDist() {
  await narrowZod();
  const moved = closureOf(Object.values(BUNDLES).flat());
  const groups = Object.entries(BUNDLES).map(([name, roots]) => {
    const own = closureOf(roots);
    return { name, test: (id) => own.has(id) };
  });
  await build({
    input: Object.fromEntries([...moved].map((path) => [pathFrom(DIST, path).replace(/\.js$/, ""), path])),
    external: (id, importer) =>
      id.startsWith(".")
        ? importer.startsWith(DIST) && !moved.has(resolve(dirname(importer), id))
        : resolve(id) !== id && !PACKAGES.some((name) => id.startsWith(name)),
    platform: "neutral",
    resolve: { mainFields: ["module", "main"] },
    checks: { ineffectiveDynamicImport: false },
    output: { dir: DIST, chunkFileNames: "generated/[name].js", codeSplitting: { groups } },
  });
  const licences = PACKAGES.map((name) => `${name}\n\n${read(`node_modules/${name}/LICENSE`)}`);
  writeFileSync(resolve(DIST, "generated/LICENSES.txt"), licences.join("\n\n"));
}
