// Three packages import Node's modules, which esbuild and webpack refuse for a browser. Two of them also fetch a .wasm
// file, which esbuild does not copy. This writes for each one module that does neither, and the package's `browser`
// field puts it in the original's place.
import { appendFileSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** Emscripten's loader `name`, with its WebAssembly inside. */
function withWasm(name, wasm) {
  const packed = gzipSync(readFileSync(createRequire(import.meta.url).resolve(wasm)));
  return `import create from "${name}";
    export default async function (options) {
      const text = atob("${packed.toString("base64")}");
      const packed = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
      const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
      const binary = await new Response(stream).arrayBuffer();
      return new Promise((resolve, reject) => {
        const instantiateWasm = (imports, receive) =>
          WebAssembly.instantiate(binary, imports).then(({ instance }) => receive(instance)).catch(reject);
        create({ ...options, instantiateWasm }).then(resolve, reject);
      });
    }`;
}

const MODULES = {
  mujoco: withWasm("@mujoco/mujoco", "@mujoco/mujoco/mujoco.wasm"),
  highs: withWasm("highs", "highs/runtime"),
  gltf: 'export * from "@gltf-transform/core";',
};
const LICENCES = {
  // It ships no licence file, and has the same licence as this package.
  "@mujoco/mujoco": "LICENSE",
  highs: "node_modules/highs/LICENSE",
  "@gltf-transform/core": "node_modules/@gltf-transform/core/LICENSE.md",
  "property-graph": "node_modules/property-graph/LICENSE",
};

const withoutNode = {
  name: "without-node",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path }) => (isBuiltin(path) ? { path, namespace: "node" } : undefined));
    bundler.onLoad({ filter: /./, namespace: "node" }, () => ({ contents: "" }));
  },
};

/** The minifier of webpack 5.114 swaps these two calls in MuJoCo's bindings, which breaks every model. */
const TWO_POPS = "var ptr=destructors.pop();var del=destructors.pop();";
const safeToMinify = {
  name: "safe-to-minify",
  setup(bundler) {
    bundler.onLoad({ filter: /mujoco\.js$/ }, ({ path }) => {
      const code = readFileSync(path, "utf8");
      if (!code.includes(TWO_POPS)) throw new Error(`${path} has changed: see whether webpack still needs it mended.`);
      return { contents: code.replace(TWO_POPS, "const [del, ptr] = destructors.splice(-2);") };
    });
  },
};

export async function bundleForBrowsers() {
  for (const [name, contents] of Object.entries(MODULES)) {
    await build({
      stdin: { contents, resolveDir: "." },
      outfile: `dist/generated/${name}.browser.js`,
      bundle: true,
      format: "esm",
      minify: true,
      // Neutral, so that the `browser` field does not lead to the file that is being written.
      platform: "neutral",
      define: { "import.meta.url": '""' },
      plugins: [withoutNode, safeToMinify],
    });
  }
  for (const [name, path] of Object.entries(LICENCES)) {
    appendFileSync("dist/generated/LICENSES.txt", `\n\n${name}\n\n${readFileSync(path, "utf8")}`);
  }
}
