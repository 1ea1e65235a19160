/**
 * The library's laws as an acceptance suite: `import { run_laws } from "alloy-rods/laws"`.
 *
 * @packageDocumentation
 */
import * as z from "zod";
import { chooseDevice } from "../api/device.ts";
import { DEFAULT_FLAGS, deviceVariable, resolveFlags } from "../api/flags.ts";
import { threadsVariable } from "../base/environment.ts";
import type { FlagsInForce } from "../index.ts";
import { parseOptions } from "../base/validate.ts";
import { chooseLaws } from "./catalogue.ts";
import { judge, type Setting } from "./judge.ts";
import type { LawInfo, LawReport, LawResult, RunLawsOptions } from "./types.ts";

export type * from "./types.ts";

const MAX_SEED = 2 ** 31 - 1;

const groupsOption = z.array(z.string()).max(1000).describe('groups and ids, for example ["anchor", "G1"]').optional();
const runOptions = z.strictObject({
  groups: groupsOption,
  full: z.boolean().optional(),
  seed: z.int().min(0).max(MAX_SEED).describe(`a whole number from 0 to ${MAX_SEED}`).optional(),
  device: z.enum(["cpu", "gpu", "auto"]).optional(),
  flags: z.unknown().optional(),
  on_progress: z.instanceof(Function).describe("a function").optional(),
  signal: z.instanceof(AbortSignal).describe("an AbortSignal").optional(),
});

/** Lists the laws that `groups` choose, as in {@link RunLawsOptions.groups}, or all of them. It runs none. */
export function laws(groups?: readonly string[]): LawInfo[] {
  const chosen = parseOptions(z.strictObject({ groups: groupsOption }), { groups }, "laws").groups;
  return chooseLaws(chosen).map(({ id, group, claim, ranges = {}, cpuOnly }) => ({
    id,
    group,
    claim,
    ranges: Object.fromEntries(Object.entries(ranges).flatMap(([name, range]) => (range ? [[name, range.text]] : []))),
    ...(cpuOnly && { cpu_only: cpuOnly }),
  }));
}

/** A command line, unless `flags` were given in code: those only a call can repeat. */
function repeatLine(id: string, { seed, full, device, flags }: LawReport, settings: Setting[]): string {
  if (settings.some(({ text }) => text.startsWith("flags."))) {
    return `run_laws(${JSON.stringify({ groups: [id], seed, full, device, flags })})`;
  }
  const options = [`--seed ${seed}`, ...(full ? ["--full"] : []), ...(device === "gpu" ? ["--device gpu"] : [])];
  return [...settings.map(({ text }) => text), "npx alloy-rods laws", id, ...options].join(" ");
}

/**
 * Runs laws, and judges the configuration that `flags` and the `ALLOY_` variables give. A law that fails is reported,
 * not thrown. A law draws the same cases from a seed whichever others run with it.
 */
export async function run_laws(options: RunLawsOptions = {}): Promise<LawReport> {
  const given = parseOptions(runOptions, options, "run_laws");
  const { full = false, seed = Math.floor(Math.random() * 1e6), signal } = given;
  const chosen = chooseLaws(given.groups);
  const { inForce: flags, setBy } = resolveFlags(given.flags);
  const settings = (Object.entries(setBy) as [keyof FlagsInForce, string][]).map(([key, text]) => ({
    key,
    text,
    unset: DEFAULT_FLAGS[key],
  }));
  const threads = threadsVariable();
  const asked = given.device ?? deviceVariable() ?? "cpu";
  const { device } = await chooseDevice(asked, given.device ? "device" : "ALLOY_DEVICE", 1);

  const report: LawReport = { passed: 0, failed: 0, skipped: 0, seed, flags, device, full, laws: [] };
  for (const law of chosen) {
    const { id, group, claim } = law;
    const start = performance.now();
    const verdict = await judge(law, { device, flags, threads, full, seed, settings, signal });
    const result: LawResult = { id, group, claim, ...verdict, wall_s: (performance.now() - start) / 1000 };
    if (result.failure !== undefined) result.repeat = repeatLine(id, report, settings);
    report[result.passed ? "passed" : result.skipped ? "skipped" : "failed"]++;
    report.laws.push(result);
    options.on_progress?.(result, report.laws.length, chosen.length);
  }
  return report;
}
