// Builds dist/: compiles the WebAssembly kernel, embeds it and the shaders in modules, then runs the TypeScript compiler.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { bundlePages } from "./bundle-pages.mjs";
import { bundleDist } from "./bundle-dist.mjs";
import { bundleForBrowsers } from "./bundle-for-browsers.mjs";
import { expandLanes, laneFunctions } from "./lane-operators.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

async function embedKernel(source, target) {
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : null);
  const folder = dirname(source);
  const functions = laneFunctions(readdirSync(folder).map((name) => read(join(folder, name))));
  let binary;
  const flags = ["-O3", "--runtime", "stub", "--enable", "simd", "--noAssert", "--importMemory"];
  const { error, stderr } = await asc.main([source, "--outFile", "kernel.wasm", ...flags], {
    readFile: (path) => (path.endsWith(".as.ts") && read(path) ? expandLanes(read(path), functions) : read(path)),
    writeFile: (_name, contents) => void (binary = contents),
  });
  if (error) throw new Error(`${source} does not compile:\n${stderr}`);
  mkdirSync("src/generated", { recursive: true });
  const base64 = Buffer.from(binary).toString("base64");
  writeFileSync(target, `// Generated from ${source}.\nexport const KERNEL_BASE64: string = "${base64}";\n`);
}
function embedShaders(folder, target) {
  const texts = readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, "utf8"));
  writeFileSync(
    target,
    `// Generated from ${folder}.\nexport const WGSL: string = ${JSON.stringify(texts.join("\n"))};\n`,
  );
}

await embedKernel("src/solvers/rod/kernel/index.as.ts", "src/generated/kernel.ts");
embedShaders("src/solvers/webgpu/wgsl", "src/generated/shaders.ts");
await bundlePages();

rmSync("dist", { recursive: true, force: true });
// Types are checked by `npm run typecheck`; skipping that here keeps an install from git short.
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "--noCheck"], { stdio: "inherit" });
await bundleDist();
await bundleForBrowsers();
if (existsSync("dist/cli/main.js")) chmodSync("dist/cli/main.js", 0o755);
writeFileSync("dist/.built", "");
