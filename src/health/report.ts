/** `health()` and `check()`, from the worlds' readouts. */
import { Header } from "../model/readout.ts";
import { adviseOn, adviseOnKinks, type Setting } from "./advice.ts";
import { Flag, flagNames, severityOf, type HealthFlag, type Severity } from "./flags.ts";

/** The health of one world. */
export interface WorldHealth {
  /** The worst of `flags`. */
  severity: Severity;
  /** The flags of the last period. `START_PEN` and those of a frozen world stay until its reset. */
  flags: HealthFlag[];
  /** Every flag since the world's last reset. */
  seen_flags: HealthFlag[];
  /** The deepest overlap now, in metres. */
  max_penetration_m: number;
  /** The deepest overlap at any physics step since the world's last reset, in metres. */
  peak_penetration_m: number;
  /** What is wrong, unless the world is `OK`. */
  problem?: string;
  /** What to try, as sentences. */
  fixes: string[];
}

/** The health of every world. */
export interface Health {
  /** False when a world is `INVALID`. */
  ok: boolean;
  /** The indices of the `INVALID` worlds. */
  invalid_worlds: number[];
  /** The indices of the `DEGRADED` worlds. */
  degraded_worlds: number[];
  /** One entry for each world. */
  worlds: WorldHealth[];
}

/** One thing that went wrong in one world since its last reset. */
export interface Problem {
  /** The world's index. */
  world: number;
  /** The flag and what it means, or `COARSE` for a rod that needs more segments. */
  what: string;
  /** The rods, shapes and robots that it concerns. Where the solver cannot tell, as on the GPU, all that it may concern. */
  objects: string[];
  /** What to try. */
  fix: string;
  /** `"fail"` when it froze the world. */
  level: "warn" | "fail";
}

/** Everything that went wrong, as one list. */
export interface Check {
  /** False when a world is `INVALID`. */
  ok: boolean;
  /** By world, failures first. */
  problems: Problem[];
}

/** The flags that caused something, failures first. */
function causes(flags: number): HealthFlag[] {
  const fails = (name: HealthFlag): number => Number(severityOf(Flag[name]) === "INVALID");
  return flagNames(flags & ~Flag.LATCHED).sort((a, b) => fails(b) - fails(a));
}

export function worldHealth(readout: Float64Array, scene: Setting): WorldHealth {
  const flags = readout[Header.FLAGS];
  const advice = [...causes(flags), ...flagNames(flags & Flag.LATCHED)].map((name) => adviseOn(name, readout, scene));
  return {
    severity: severityOf(flags),
    flags: flagNames(flags),
    seen_flags: flagNames(readout[Header.SEEN_FLAGS]),
    max_penetration_m: readout[Header.PENETRATION],
    peak_penetration_m: readout[Header.PEAK_PENETRATION],
    ...(flags ? { problem: advice.map(({ what }) => what).join("; ") } : {}),
    fixes: [...new Set(advice.map(({ fix }) => fix))],
  };
}

export function healthOf(readouts: readonly Float64Array[], scene: Setting): Health {
  const worlds = readouts.map((readout) => worldHealth(readout, scene));
  const those = (severity: Severity): number[] => worlds.flatMap((world, i) => (world.severity === severity ? i : []));
  const invalid = those("INVALID");
  return { ok: invalid.length === 0, invalid_worlds: invalid, degraded_worlds: those("DEGRADED"), worlds };
}

export function checkOf(readouts: readonly Float64Array[], scene: Setting): Check {
  const problems = readouts.flatMap((readout, world) => [
    ...causes(readout[Header.SEEN_FLAGS]).map((name): Problem => {
      const level = severityOf(Flag[name]) === "INVALID" ? "fail" : "warn";
      return { world, ...adviseOn(name, readout, scene), level };
    }),
    ...adviseOnKinks(readout, scene).map((advice): Problem => ({ world, ...advice, level: "warn" })),
  ]);
  return { ok: problems.every((problem) => problem.level === "warn"), problems };
}
