import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { SceneError } from "../../src/index.ts";
import { readAtMost, readInput } from "../../src/base/files.node.ts";
import { refusal } from "../support/sims.ts";

const SELF = fileURLToPath(import.meta.url);

test("a file at the limit is read whole, and one over it is refused with its own fix", async () => {
  const { length } = await readInput(SELF);
  expect(new TextDecoder().decode(await readInput(SELF, length))).toMatch(/^import .*\}\);\s*$/s);
  const { message, fix } = await refusal(() => readInput(SELF, length - 1), SceneError);
  expect([message, fix]).toEqual([expect.stringContaining("over the limit"), "cut it down, or split it."]);
  expect((await refusal(() => readInput(`${SELF}.gone`), SceneError)).fix).toContain("check the path");
});

test("a stream that never ends is refused at the limit", async () => {
  async function* endless() {
    for (;;) yield Buffer.alloc(10);
  }
  await expect(readAtMost(endless(), 1000)).rejects.toThrow("over the limit of 1000 bytes");
});
