import { readFileSync } from "node:fs";
/** It also generates the published JSON Schema. After changing the format: `npx vitest run -u tests/scenes/command`. */
import { expect, test } from "vitest";
import * as z from "zod";
import { commandSchema } from "../../src/flying-knot/scene/command.ts";
import { throw_command, throw_presets } from "../../src/scenes/index.ts";

const published = z.toJSONSchema(commandSchema.meta({ title: "An alloy-rods throw command" }), { io: "input" });
const report = throw_command({ command: "report" });

test("the published schema is current", async () => {
  await expect(`${JSON.stringify(published, undefined, 2)}\n`).toMatchFileSnapshot("../../schemas/command.schema.json");
});

test.each(throw_presets())("%s survives a round trip through JSON, and fits the published schema", (name) => {
  const file = JSON.parse(JSON.stringify(throw_command({ command: name })));
  expect(throw_command({ command: file })).toEqual(throw_command({ command: name }));
  expect(z.fromJSONSchema(published).safeParse(file).success).toBe(true);
});

test("the stored version 1 sample opens whole", () => {
  const stored = JSON.parse(readFileSync(new URL("command-1.json", import.meta.url), "utf8"));
  expect(throw_command({ command: stored })).toEqual(stored);
});

test("options change a copy of the command", () => {
  const changed = throw_command({ command: "report", time_scale: 0.5, bend_stiffness: 0.0036, arm: "dynamic" });
  expect(changed).toMatchObject({ duration: 0.35, root: "pivot", rope: { EI: expect.closeTo(1.1e-4, 12) } });
  changed.control_points[0][0] = 9;
  expect(throw_command({ command: "report" })).toEqual(report);
});

test.each([
  ["command", "tunde", /did you mean "tuned"/],
  ["schema", { ...report, schema: "alloy-rods.command/2" }, /upgrade/],
  ["schema", null, /print-command/],
  ["tipmass", { ...report, tipmass: 1 }, /did you mean "tip_mass"/],
  ["tip_mass", { ...report, tip_mass: 50 }, /in kg/],
  ["rope.EI", { ...report, rope: { EI: -1 } }, /N m²/],
  ["control_points", { ...report, space: "joint" }, /7 angles/],
  ["root", { ...report, arm: "dynamic" }, /pivot/],
  ["ik.cutoff", { ...report, ik: { rate: 60, cutoff: 30 } }, /half the rate/],
])("a bad %s is refused with its fix", (field, command, fix) => {
  expect(() => throw_command({ command })).toThrow(expect.objectContaining({ field, fix: expect.stringMatching(fix) }));
});
