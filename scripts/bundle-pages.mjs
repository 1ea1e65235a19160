// Bundles the scripts of the pages that the package writes or serves, so that they need nothing else installed.
import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

export async function bundlePages() {
  const { outputFiles } = await build({
    entryPoints: ["src/viewer/page.ts", "src/viewer/video-page.ts"],
    outdir: "src/generated",
    bundle: true,
    minify: true,
    target: "es2022",
    legalComments: "eof",
    write: false,
  });
  mkdirSync("src/generated", { recursive: true });
  for (const { path, text } of outputFiles) {
    const module = `// Generated from src/viewer.\nexport const SCRIPT: string = ${JSON.stringify(text)};\n`;
    writeFileSync(path.replace(/\.js$/, ".ts"), module);
  }
}
