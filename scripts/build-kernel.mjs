// Compiles the rod solver's WebAssembly kernel, and embeds it in a module.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import asc from "assemblyscript/asc";
import { expandLanes, laneFunctions } from "./lane-operators.mjs";

/** Paths are from the working folder. */
export async function buildKernel(source = "src/solvers/rod/kernel/index.as.ts", target = "src/generated/kernel.ts") {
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
