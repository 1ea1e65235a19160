/** Runs every script that the manual shows, and every example, through the built package. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder, suffix) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(suffix))
    .map((name) => (folder === "." ? name : `${folder}/${name}`));

function snippetsOf(page) {
  const text = read(page);
  return [...text.matchAll(/^ *```js\r?\n(.*?)^ *```/gms)].map(({ 1: code, index }) => ({
    name: `${page}:${text.slice(0, index).split("\n").length}`,
    code,
  }));
}

/** Runs `code` in an empty project that has the package installed, as a user would. */
async function runAsUser(code) {
  const project = mkdtempSync(join(tmpdir(), "alloy-rods-"));
  try {
    mkdirSync(join(project, "node_modules"));
    symlinkSync(ROOT, join(project, "node_modules", "alloy-rods"), "junction");
    writeFileSync(join(project, "script.mjs"), code);
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("ALLOY_")));
    return await promisify(execFile)(process.execPath, ["script.mjs"], { cwd: project, env, timeout: 150_000 });
  } finally {
    rmSync(project, { recursive: true });
  }
}

const snippets = [...filesIn(".", ".md"), ...filesIn("docs", ".md")].flatMap(snippetsOf);
const examples = filesIn("examples", ".mjs").map((name) => ({ name, code: read(name) }));

test("the manual has scripts, and there are examples", () => {
  expect(snippets.length).toBeGreaterThan(0);
  expect(examples.length).toBeGreaterThan(0);
});

for (const { name, code } of [...snippets, ...examples]) {
  test(`${name} runs`, async () => {
    const { stdout, stderr } = await runAsUser(code);
    expect(stdout).not.toMatch(/\bNaN\b/);
    // The library warns of a failed world that nobody listens for.
    expect(stderr).not.toMatch(/INVALID/);
  });
}
