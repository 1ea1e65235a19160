/** Generates the published JSON Schema. After changing an option: `npx vitest run -u tests/model/scene-schema`. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { SCENE_SCHEMA } from "../../src/api/scene/scene-file.ts";
import * as schemas from "../../src/api/scene/schemas.ts";

const PUBLISHED = "../../schemas/scene.schema.json";
const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));

function generate() {
  const name = z
    .string()
    .regex(/^[^./]+$/)
    .describe('a name of its own, without "." or "/", and not "world"');
  const entry = (options, leading = {}) => z.strictObject({ ...leading, name, ...options.shape });
  const objects = Object.entries(schemas.objectOptions).map(([add, options]) =>
    entry(options, { add: z.literal(add) }).extend({ name: add === "ground" ? name.optional() : name }),
  );
  const file = z.strictObject({
    $schema: z.string().optional(),
    schema: z.literal(SCENE_SCHEMA).optional(),
    ...schemas.sceneOptions.shape,
    materials: z.array(entry(schemas.materialOptions)).optional(),
    objects: z.array(z.discriminatedUnion("add", objects)).optional(),
    attachments: z.array(z.union([entry(schemas.attachOptions), entry(schemas.attachBodyOptions)])).optional(),
    frictions: z.array(schemas.frictionRule).optional(),
    collisions: z.array(schemas.collisionRule).optional(),
    randomize: z.array(schemas.randomizeRule).optional(),
  });
  const description =
    "Units are SI and z is up. Reading a file also checks names, and options that exclude each other.";
  return z.toJSONSchema(file.meta({ title: "An alloy-rods scene", description }), { reused: "ref" });
}

test("the published schema is current", async () => {
  await expect(`${JSON.stringify(generate(), undefined, 2)}\n`).toMatchFileSnapshot(PUBLISHED);
});

test("it accepts the stored sample, and refuses a misspelt or impossible option", () => {
  const published = z.fromJSONSchema(generate());
  const sample = readJson("../api/scenes/sample-1.json");
  const accepts = (change) =>
    published.safeParse({ ...sample, objects: [{ ...sample.objects.at(-1), ...change }] }).success;
  expect(published.safeParse(sample).error).toBeUndefined();
  expect([{}, { raduis: 1 }, { radius: 0 }, { pos: [0, 0] }, { add: "box" }].map(accepts)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});
