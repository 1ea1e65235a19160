// Makes a clone ready to run: installs the dependencies and builds, each only when out of date.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: ["ignore", process.stderr, process.stderr] });

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  run("npm install --include=dev --ignore-scripts --no-audit --no-fund");
}
const sources = readdirSync("src", { recursive: true }).map((name) => changed(join("src", name)));
if (changed("dist/.built") < Math.max(...sources)) run("npm run --silent build");
