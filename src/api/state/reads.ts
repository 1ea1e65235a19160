/** The synchronous reads, all from the calling thread's copy. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { isOptions, parseOptions, plainCopy } from "../../base/validate.ts";
import { norm, normalize } from "../../math/vec3.ts";
import { readColumns } from "../../model/readout.ts";
import { Arguments, checkName, checkWorld } from "../commands/arguments.ts";
import { assertMeshLoaded, type Stage } from "../scene/compiled-scene.ts";
import type { StateKey } from "./keys.ts";
import { castRay, type RayHit } from "./pick.ts";
import type { Mirror } from "./readout-cache.ts";
import { nest, type Nested, type StateArray } from "./state.ts";
import { worldOption } from "./trajectory.ts";

const selection = z.strictObject({
  names: z
    .union([z.string(), z.array(z.string())])
    .describe('names or state keys, for example state(["cable"], { world: 0 }), or undefined for all')
    .optional(),
});
const arrayOptions = z.strictObject({ out: z.unknown().optional() });

/** The `world` option, if it is given. */
export function chosenWorld(count: number, options: unknown, method: string): number | undefined {
  const world = options === undefined ? undefined : parseOptions(worldOption, options, method).world;
  return world === undefined ? undefined : checkWorld(world, count, method);
}

function gather(mirror: Mirror, { columns }: StateKey, readouts: Float64Array[], out?: Float64Array): Float64Array {
  const data = out ?? new Float64Array(readouts.length * columns.length);
  readouts.forEach((readout, i) => readColumns(mirror, readout, columns, data, i * columns.length));
  return data;
}

function valueOf(mirror: Mirror, key: StateKey, world: number | undefined): Nested {
  if (world !== undefined) return nest(gather(mirror, key, [mirror.readouts[world]]), 0, key.shape);
  return nest(gather(mirror, key, mirror.readouts), 0, [mirror.readouts.length, ...key.shape]);
}

export function readState({ model, keys, mirror }: Stage, first: unknown, second: unknown): Record<string, Nested> {
  const [given, options] = isOptions(first) && second === undefined ? [undefined, first] : [first, second];
  const { names } = parseOptions(selection, { names: given ?? undefined }, "state");
  const world = chosenWorld(model.worlds, options, "state");
  const everything = names === undefined || (names === "all" && !model.objects.includes(names));
  const selected = keys.select(everything ? "all" : [names].flat(), "names");
  return Object.fromEntries(selected.map((key) => [key.key, valueOf(mirror, key, world)]));
}

export function readValue({ model, keys, mirror }: Stage, key: string, options: unknown): Nested {
  return valueOf(mirror, keys.get(key), chosenWorld(model.worlds, options, "get") ?? 0);
}

export function readArray(
  { model, keys, mirror }: Stage,
  key: string,
  options: { out?: unknown } | undefined,
): StateArray {
  const found = keys.get(key);
  const size = model.worlds * found.columns.length;
  const out = options?.out ?? undefined;
  // The check of the options' keys would copy `out`.
  if (options !== undefined) parseOptions(arrayOptions, out ? { ...options, out: undefined } : options, "array");
  if (out !== undefined && !(out instanceof Float64Array && out.length === size)) {
    throw new SceneError(`array: out must be a Float64Array of ${size} numbers for "${key}".`, {
      field: "out",
      fix: `give out: new Float64Array(${size}), or leave it out.`,
    });
  }
  return { data: gather(mirror, found, mirror.readouts, out), shape: [model.worlds, ...found.shape] };
}

export function pick(stage: Stage, origin: unknown, direction: unknown, options: unknown): RayHit | undefined {
  const { model, mirror } = stage;
  assertMeshLoaded(stage);
  const world = chosenWorld(model.worlds, options, "pick") ?? 0;
  const args = new Arguments("pick", [0]);
  const from = args.vector("origin", plainCopy(origin))(0);
  const towards = args.vector("direction", plainCopy(direction))(0);
  if (norm(towards) === 0)
    throw args.refuse("direction", "must not be zero", "give the way the ray runs, for example [0, 0, -1].");
  return castRay(mirror, world, { origin: from, direction: normalize(towards) });
}

export function readRandomized(stage: Stage): Record<string, number[]> {
  const { randomize } = stage.spec;
  return Object.fromEntries(
    randomize.map(({ name, field }) => [`${name}.${field}`, stage.variation.table.get(name, field)]),
  );
}

export function readParams(stage: Stage, name: string, field: string): number[] {
  const values = stage.variation.table.get(checkName(name, "params"), checkName(field, "params", "field"));
  if (field === "mass" || field === "density") assertMeshLoaded(stage, name);
  return values;
}
