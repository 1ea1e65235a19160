// Installs the package as users do, from a tarball and from a git URL, each in an empty folder, and runs it there.
// The git URL holds the last commit, not the working tree.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "alloy-rods-install-"));
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

function check(way, source) {
  const project = join(scratch, way);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true }\n');
  run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);

  copyFileSync(join(root, "examples", "twist-a-cable.mjs"), join(project, "script.mjs"));
  const printed = run(project, process.execPath, "script.mjs");
  if (!printed.includes("twist: -0.106 rad")) throw new Error(`From the ${way}, the first script printed:\n${printed}`);
  // With --no, npx runs the installed command and never fetches one.
  run(project, "npx", "--no", "--", "alloy-rods", "knot", "--expect-knot");
  console.log(`From the ${way}: it installs, twists the cable and ties the knot.`);
}

try {
  run(root, "npm", "pack", "--silent", "--pack-destination", scratch);
  check("tarball", join(scratch, readdirSync(scratch)[0]));
  check("repository", `git+${pathToFileURL(root).href.replace(/\/$/, "")}`);
} finally {
  rmSync(scratch, { recursive: true });
}
