// Breaks the code on purpose, one line at a time in a copy of the tree, and checks that a test notices each break.
// `npm run mutate -- WORD...` tries only the breaks whose area or name holds one of the words.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildKernel } from "../kernel/build.mjs";
import { AREAS } from "./breaks.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const words = process.argv.slice(2);
const copy = mkdtempSync(join(tmpdir(), "alloy-rods-mutate-"));
for (const path of ["src", "tests", "package.json", "tsconfig.json", "vitest.config.js"]) {
  cpSync(join(root, path), join(copy, path), { recursive: true });
}
symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
process.chdir(copy);

/** Runs test files in turn until a test fails. Gives its title, or else every figure that was measured. */
function runTests(files) {
  const figures = [];
  for (const file of files) {
    const options = ["--bail", "1", "--reporter", "json", "--outputFile", "report.json"];
    rmSync("report.json", { force: true });
    spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...options, file], { stdio: "ignore" });
    const { testResults } = JSON.parse(readFileSync("report.json", "utf8"));
    const tests = testResults.flatMap(({ assertionResults }) => assertionResults);
    if (tests.length === 0) throw new Error(`${file} did not load: ${testResults[0]?.message}`);
    const failed = tests.find(({ status }) => status === "failed");
    if (failed) return { failed: failed.title };
    figures.push(tests.map(({ meta }) => meta.figures));
  }
  return { figures: JSON.stringify(figures) };
}

async function withBreak({ name, file, from, to }, action) {
  const whole = readFileSync(file, "utf8");
  if (whole.split(from).length !== 2) throw new Error(`"${name}": ${file} must hold this once: ${from}`);
  const write = async (text) => {
    writeFileSync(file, text);
    if (file.endsWith(".as.ts")) await buildKernel();
  };
  await write(whole.split(from).join(to));
  const result = action();
  await write(whole);
  return result;
}

let missed = 0;
try {
  for (const { area, tests, breaks } of AREAS) {
    const chosen = breaks.filter(({ name }) => !words[0] || words.some((word) => `${area} ${name}`.includes(word)));
    if (chosen.length === 0) continue;
    const unbroken = runTests(tests);
    if (unbroken.failed) throw new Error(`"${unbroken.failed}" fails with nothing broken.`);
    for (const change of chosen) {
      const { failed, figures } = await withBreak(change, () => runTests(tests));
      // A break that is declared harmless must leave every figure the same to the last bit.
      const harmless = !failed && change.harmless && figures === unbroken.figures;
      if (!failed && !harmless) missed++;
      const verdict = failed ? "caught" : harmless ? "no change" : "MISSED";
      console.log(
        `${verdict.padEnd(10)}${area}: ${change.name}${failed || harmless ? ` (${failed ?? change.harmless})` : ""}`,
      );
    }
  }
} finally {
  process.chdir(root);
  rmSync(copy, { recursive: true });
}
console.log(`${missed} missed`);
process.exitCode = missed > 0 ? 1 : 0;
