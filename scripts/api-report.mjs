// Compares what the built package exports with the reports in api/, one for each import path. `--update` rewrites them.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const root = fileURLToPath(new URL("..", import.meta.url));
const update = process.argv.includes("--update");
const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const entries = Object.entries(exports)
  .filter(([, target]) => target.types)
  .map(([path, { types }]) => ({ name: path === "." ? "index" : path.slice(2), file: join(root, types) }));
const scratch = mkdtempSync(join(tmpdir(), "alloy-rods-api-"));

const configOf = ({ name, file }) =>
  ExtractorConfig.prepare({
    packageJsonFullPath: join(root, "package.json"),
    configObjectFullPath: undefined,
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: file,
      newlineKind: "lf",
      compiler: { tsconfigFilePath: join(root, "tsconfig.json"), overrideTsconfig: { compilerOptions, files: [file] } },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: join(root, "api"),
        reportTempFolder: scratch,
      },
      // The reference's build checks comments, and that every type a signature names is exported from some path.
      messages: { extractorMessageReporting: { default: { logLevel: "none" } } },
    },
  });
const compilerOptions = { module: "nodenext", target: "es2023", strict: true, skipLibCheck: true, types: [] };

try {
  mkdirSync(join(root, "api"), { recursive: true });
  const configs = entries.map(configOf);
  const compilerState = CompilerState.create(configs[0], { additionalEntryPoints: entries.map(({ file }) => file) });
  const messageCallback = (message) => (message.handled = !["error", "warning"].includes(message.logLevel));
  const options = { compilerState, localBuild: update, printApiReportDiff: !update, messageCallback };
  const failed = configs.filter((config) => !Extractor.invoke(config, options).succeeded);
  if (failed.length > 0) {
    console.error("The public interface differs from api/. If that is meant, run `npm run api` and commit the result.");
    process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true });
}
