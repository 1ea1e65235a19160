// Importing zod loads 95 modules, 64 of them translations, which is a quarter of the time to a first step.
// This puts the parts of it that dist/ uses in one file, and points dist/ at that file.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";

const BUNDLE = join("dist", "generated", "zod.js");
const IMPORT = 'import * as z from "zod";';

export async function bundleZod() {
  const used = new Set();
  for (const name of readdirSync("dist", { recursive: true })) {
    const path = join("dist", name);
    const code = name.endsWith(".js") ? readFileSync(path, "utf8") : "";
    if (!code.includes(IMPORT)) continue;
    for (const [, member] of code.matchAll(/(?<![\w$])(?<![^.]\.)z\s*\.([A-Za-z]\w*)/g)) used.add(member);
    const specifier = relative(dirname(path), BUNDLE).replaceAll("\\", "/");
    writeFileSync(path, code.replace(IMPORT, `import * as z from "./${specifier}";`));
  }
  const zod = await import("zod");
  const members = [...used].filter((member) => member in zod).sort();
  await build({
    stdin: { contents: `export { ${members.join(", ")} } from "zod";`, resolveDir: "." },
    outfile: BUNDLE,
    bundle: true,
    format: "esm",
    minifyWhitespace: true,
    target: "es2023",
    banner: { js: `/*! Parts of zod.\n${readFileSync(new URL("LICENSE", import.meta.resolve("zod")), "utf8")}*/` },
  });
}
