/** The synchronous reads, all from the calling thread's copy. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { isOptions, parseOptions, plainCopy } from "../../base/validate.ts";
import { norm, normalize } from "../../math/vec3.ts";
import { readColumns } from "../../model/readout.ts";
import { Arguments, checkName, checkWorld } from "../commands/arguments.ts";
import { assertMeshLoaded, type CompiledScene } from "../scene/compiled-scene.ts";
import type { StateKey } from "./keys.ts";
import { castRay, type RayHit } from "./pick.ts";
import type { ReadoutCache } from "./readout-cache.ts";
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

function gather(
  cache: ReadoutCache,
  { columns }: StateKey,
  readouts: Float64Array[],
  out?: Float64Array,
): Float64Array {
  const data = out ?? new Float64Array(readouts.length * columns.length);
  readouts.forEach((readout, i) => readColumns(cache, readout, columns, data, i * columns.length));
  return data;
}

function valueOf(cache: ReadoutCache, key: StateKey, world: number | undefined): Nested {
  if (world !== undefined) return nest(gather(cache, key, [cache.readouts[world]]), 0, key.shape);
  return nest(gather(cache, key, cache.readouts), 0, [cache.readouts.length, ...key.shape]);
}

export function readState(
  { model, keys, cache }: CompiledScene,
  first: unknown,
  second: unknown,
): Record<string, Nested> {
  const [given, options] = isOptions(first) && second === undefined ? [undefined, first] : [first, second];
  const { names } = parseOptions(selection, { names: given ?? undefined }, "state");
  const world = chosenWorld(model.worlds, options, "state");
  const everything = names === undefined || (names === "all" && !model.objects.includes(names));
  const selected = keys.select(everything ? "all" : [names].flat(), "names");
  return Object.fromEntries(selected.map((key) => [key.key, valueOf(cache, key, world)]));
}

export function readValue({ model, keys, cache }: CompiledScene, key: string, options: unknown): Nested {
  return valueOf(cache, keys.get(key), chosenWorld(model.worlds, options, "get") ?? 0);
}

export function readArray(
  { model, keys, cache }: CompiledScene,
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
  return { data: gather(cache, found, cache.readouts, out), shape: [model.worlds, ...found.shape] };
}

export function pick(
  compiled: CompiledScene,
  origin: unknown,
  direction: unknown,
  options: unknown,
): RayHit | undefined {
  const { model, cache } = compiled;
  assertMeshLoaded(compiled);
  const world = chosenWorld(model.worlds, options, "pick") ?? 0;
  const args = new Arguments("pick", [0]);
  const from = args.vector("origin", plainCopy(origin))(0);
  const towards = args.vector("direction", plainCopy(direction))(0);
  if (norm(towards) === 0)
    throw args.refuse("direction", "must not be zero", "give the way the ray runs, for example [0, 0, -1].");
  return castRay(cache, world, { origin: from, direction: normalize(towards) });
}

export function readRandomized(compiled: CompiledScene): Record<string, number[]> {
  const { randomize } = compiled.spec;
  return Object.fromEntries(
    randomize.map(({ name, field }) => [`${name}.${field}`, compiled.randomizer.table.get(name, field)]),
  );
}

export function readParams(compiled: CompiledScene, name: string, field: string): number[] {
  compiled.names.assertCableLoaded(checkName(name, "params"));
  const values = compiled.randomizer.table.get(name, checkName(field, "params", "field"));
  if (field === "mass" || field === "density") assertMeshLoaded(compiled, name);
  return values;
}
