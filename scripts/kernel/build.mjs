// Compiles the rod solver's kernel to WebAssembly, and writes it and TypeScript's views of its structs to src/generated.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import { expandLanes, laneFunctions } from "./lanes.mjs";
import { expandStructs, layOutStructs, structViews } from "./structs.mjs";

const FOLDER = "src/solvers/rod/kernel";
/** The kernel's locals and tables lie below this address, and instance.ts puts the world above it. */
const STATIC_BYTES = 65536;

/** Paths are from the working folder. */
export async function buildKernel() {
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : null);
  const names = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith(".as.ts"));
  const sources = names.sort().map((name) => read(`${FOLDER}/${name}`));
  const [functions, structs] = [laneFunctions(sources), layOutStructs(sources)];
  const expand = (source) => expandStructs(expandLanes(source, functions), structs);
  let binary;
  const flags = `-O3 --runtime stub --enable simd --noAssert --importMemory --zeroFilledMemory --lowMemoryLimit ${STATIC_BYTES}`;
  // Function names let a profiler say where the time goes.
  const options = [...flags.split(" "), ...(process.env.ALLOY_KERNEL_NAMES ? ["--debug"] : [])];
  const { error, stderr } = await asc.main([`${FOLDER}/index.as.ts`, "--outFile", "kernel.wasm", ...options], {
    readFile: (path) => (path.endsWith(".as.ts") && read(path) ? expand(read(path)) : read(path)),
    writeFile: (_name, contents) => void (binary = contents),
  });
  if (error) throw new Error(`The kernel does not compile:\n${stderr}`);
  mkdirSync("src/generated", { recursive: true });
  const heading = `// Generated from ${FOLDER}.\n`;
  const base64 = Buffer.from(binary).toString("base64");
  const constants = `export const STATIC_BYTES = ${STATIC_BYTES};\nexport const KERNEL_BASE64: string = "${base64}";\n`;
  writeFileSync("src/generated/kernel.ts", heading + constants);
  writeFileSync("src/generated/structs.ts", heading + structViews(structs));
}
