/** Runs the built command line in a folder of its own. */
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** The folder is removed after the file's last test. */
export function workFolder() {
  const folder = mkdtempSync(join(tmpdir(), "alloy-rods work "));
  afterAll(() => rmSync(folder, { recursive: true }));
  const cli = (line: string, variables = {}, input: string | Uint8Array = "") =>
    new Promise((resolve) => {
      const options = { cwd: folder, env: { ...process.env, ...variables } };
      execFile(process.execPath, [MAIN, ...line.split(" ")], options, (error, out, err) =>
        resolve({ code: error?.code ?? 0, out, err }),
      ).stdin.end(input);
    });
  return { folder, cli, path: (name: string) => join(folder, name) };
}
