/** `reset` and `set_params`: the calls that start worlds afresh. */
import * as z from "zod";
import { parseOptions } from "../math/validate.ts";
import { checkWorlds, worldList } from "./arguments.ts";
import { commandOptions, readCommand } from "./body-commands.ts";
import type { Runtime } from "./runtime.ts";

const resetOptions = commandOptions.extend({ redraw: z.boolean().optional() });
const paramValues = z
  .looseObject({ worlds: worldList })
  .describe("an object from fields to values, for example { mass: 0.05 }");

export function reset(runtime: Runtime, options: unknown): void {
  runtime.turns.assertIdle("reset");
  const given = parseOptions(resetOptions, options, "reset");
  const worlds = checkWorlds(given.worlds, runtime.worlds, "reset");
  runtime.reset(given.worlds, given.redraw ?? false);
  runtime.events.emit("reset", { worlds: [...worlds] });
}

/** Like every command it takes `worlds`, either among the values or in options of its own. */
export function setParams(runtime: Runtime, name: string, values: unknown, options: object): void {
  runtime.turns.assertOpen("set_params");
  const { worlds, ...fields } = parseOptions(paramValues, values, "set_params");
  const [, args] = readCommand(
    "set_params",
    commandOptions,
    runtime.worlds,
    name,
    worlds ? { worlds, ...options } : options,
  );
  const changes = Object.entries(fields).flatMap(([field, value]) => {
    const scalar = args.scalar(field, value);
    return args.worlds.map((world, slot) => ({ field, world, value: scalar(slot) }));
  });
  for (const { field, value } of changes) runtime.stage.variation.table.check(name, field, value);
  runtime.turns.whenIdle(() => {
    for (const { field, world, value } of changes) runtime.stage.variation.set(name, field, world, value);
    runtime.applyParams(args.worlds);
  });
}
