/** A `pos` for each world. A spec holds the rows as `starts`, and the first as `pos`; a file holds the rows as `pos`. */
import { SceneError } from "../../base/errors.ts";
import { isOptions, parseOptions, plainCopy } from "../../base/validate.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { labelOf, type ObjectSpec, type SceneSpec } from "../../model/spec/spec.ts";
import { startRows } from "./schemas.ts";

/** The options with one `pos`, and the rows if there were some. */
export function splitStarts(options: unknown, subject: string): [options: unknown, starts?: Vec3[]] {
  if (!isOptions(options)) return [options];
  const { pos } = plainCopy({ pos: options.pos }, subject) as { pos?: unknown };
  if (!Array.isArray(pos) || !(Array.isArray(pos[0]) || (pos.length > 3 && pos.length % 3 === 0))) return [options];
  const starts = parseOptions(startRows, { pos }, subject).pos as Vec3[];
  return [{ ...options, pos: starts[0] }, starts];
}

/** An object as a scene file has it. */
export function joinStarts({ starts, ...object }: ObjectSpec): object {
  return starts ? { ...object, pos: starts } : object;
}

/** Refuses rows that are not one for each of the scene's worlds. */
export function checkStarts({ worlds }: SceneSpec, object: ObjectSpec): void {
  const rows = object.starts?.length ?? worlds;
  if (rows === worlds) return;
  throw new SceneError(`${labelOf(object)}: pos has ${rows} row(s), but there are ${worlds} world(s).`, {
    field: "pos",
    fix: `give one [x, y, z] for all worlds or one for each, or keep worlds at ${rows}.`,
  });
}
