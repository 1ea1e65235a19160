// Emscripten's loaders import Node's modules, which esbuild and webpack refuse for a browser, and fetch a .wasm file,
// which esbuild does not copy. This writes for each such package one module that does neither, and the package's
// `browser` field puts it in the original's place.
import { appendFileSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** MuJoCo's package has no licence file. Its licence is the same as ours. */
const PACKAGES = [
  { name: "@mujoco/mujoco", wasm: "@mujoco/mujoco/mujoco.wasm", licence: "LICENSE", out: "mujoco" },
  { name: "highs", wasm: "highs/runtime", licence: "node_modules/highs/LICENSE", out: "highs" },
];

const loader = (name, base64) => `import create from "${name}";
export default async function (options) {
  const text = atob("${base64}");
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return create({ ...options, wasmBinary: await new Response(stream).arrayBuffer(), locateFile: (file) => file });
}`;

const withoutNode = {
  name: "without-node",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path }) => (isBuiltin(path) ? { path, namespace: "node" } : undefined));
    bundler.onLoad({ filter: /./, namespace: "node" }, () => ({ contents: "" }));
  },
};

export async function bundleWasm() {
  for (const { name, wasm, licence, out } of PACKAGES) {
    const packed = gzipSync(readFileSync(createRequire(import.meta.url).resolve(wasm)));
    await build({
      stdin: { contents: loader(name, packed.toString("base64")), resolveDir: "." },
      outfile: `dist/generated/${out}.browser.js`,
      bundle: true,
      format: "esm",
      minify: true,
      // Neutral, so that the `browser` field does not lead to the file that is being written.
      platform: "neutral",
      define: { "import.meta.url": '""' },
      plugins: [withoutNode],
    });
    appendFileSync("dist/generated/LICENSES.txt", `\n\n${name}\n\n${readFileSync(licence, "utf8")}`);
  }
}
