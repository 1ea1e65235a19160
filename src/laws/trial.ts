/** One case of a law: it builds simulations in the configuration under test, and holds measurements to their bounds. */
import { build, Scene, type BuildOptions, type Flags, type FlagsInForce, type Sim } from "../index.ts";
import type { LawFigure } from "./types.ts";

/** What is being judged. */
export interface Configuration {
  device: "cpu" | "gpu";
  flags: FlagsInForce;
  /** `ALLOY_THREADS`, if it is set. */
  threads?: number;
  full: boolean;
  seed: number;
}

/** A figure, and how much of its bound it used up: the larger, the nearer to failing. */
export interface RankedFigure {
  figure: LawFigure;
  used: number;
}

/** An equality's margin: a fraction of the expected value, or an amount. */
type Margin = ({ relative: number } | { absolute: number }) & { unit?: string };

export function formatNumber(value: number, digits = 3): string {
  const rounded = Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
}

/** The measured value with its unit. */
export function formatGot({ got, unit, target }: LawFigure): string {
  const text = typeof got === "number" ? formatNumber(got, target === undefined ? 3 : 6) : got;
  return unit ? `${text} ${unit}` : text;
}

export const describeFigure = (figure: LawFigure): string =>
  `${figure.name} ${formatGot(figure)} (expected ${figure.expected})`;

/** How many of the numbers and strings in two nested values are not the very same. */
function countDifferences(a: unknown, b: unknown): number {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return Object.is(a, b) ? 0 : 1;
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].reduce((count, key) => count + countDifferences(Reflect.get(a, key), Reflect.get(b, key)), 0);
}

export class Trial {
  readonly configuration: Configuration;
  /** Their health is checked when the case ends, and then they are closed. */
  readonly sims: Sim[] = [];
  readonly figures: RankedFigure[] = [];

  constructor(configuration: Configuration) {
    this.configuration = configuration;
  }

  /** One of two durations, counts or lists, by the length of the run. */
  quickOrFull<Value>(quick: Value, full: Value): Value {
    return this.configuration.full ? full : quick;
  }

  /** One of two bounds, where float32 cannot meet the CPU's. The manual lists each. */
  cpuOrGpu(cpu: number, gpu: number): number {
    return this.configuration.device === "gpu" ? gpu : cpu;
  }

  /**
   * The configuration's flags, with a law's own on top. A law may turn the anchor off or adjust it, but never turns it
   * on: with the anchor off, the laws that need it have to fail.
   */
  flags(own: Flags = {}): Flags {
    const { flags } = this.configuration;
    const { stick_anchor: anchor = true, impratio = flags.impratio, ...others } = own;
    const settings = anchor &&
      flags.stick_anchor && { ...flags.stick_anchor, ...(typeof anchor === "object" ? anchor : {}) };
    return { ...flags, ...others, impratio, stick_anchor: settings };
  }

  /** As `build`, in the configuration under test. */
  async build(first: Scene | BuildOptions = {}, second: BuildOptions = {}): Promise<Sim> {
    const own = first instanceof Scene ? second : first;
    const { device, threads = 1 } = this.configuration;
    const options = { device, threads, ...own, flags: this.flags(own.flags) };
    const sim = await (first instanceof Scene ? build(first, options) : build(options));
    this.sims.push(sim);
    return sim;
  }

  near(name: string, got: number, target: number, margin: Margin): void {
    const allowed = "relative" in margin ? margin.relative * Math.abs(target) : margin.absolute;
    const text = "relative" in margin ? `${formatNumber(100 * margin.relative)} %` : formatNumber(allowed);
    const figure = { name, expected: `${formatNumber(target, 6)} ± ${text}`, got, unit: margin.unit, target };
    this.#judge(figure, Math.abs(got - target) / allowed, Math.abs(got - target) <= allowed);
  }

  below(name: string, got: number, limit: number, unit?: string): void {
    const figure = { name, expected: `under ${formatNumber(limit, 4)}`, got, unit };
    this.#judge(figure, (got - limit) / Math.abs(limit || 1), got < limit);
  }

  above(name: string, got: number, limit: number, unit?: string): void {
    const figure = { name, expected: `over ${formatNumber(limit, 4)}`, got, unit };
    this.#judge(figure, (limit - got) / Math.abs(limit || 1), got > limit);
  }

  atLeast(name: string, got: number, least: number, unit?: string): void {
    this.#judge({ name, expected: `at least ${formatNumber(least, 4)}`, got, unit }, least - got, got >= least);
  }

  equal(name: string, got: number | string, expected: number | string): void {
    this.#judge({ name, expected: String(expected), got }, 0, got === expected);
  }

  /** Two nested values are the same bit for bit. */
  same(name: string, got: unknown, expected: unknown): void {
    this.equal(`values that differ ${name}`, countDifferences(got, expected), 0);
  }

  /** Throws unless every simulation's `check()` is ok. */
  checkHealth(): void {
    const problems = this.sims.flatMap((sim) => (sim.check().ok ? [] : sim.check().problems));
    if (problems.length > 0) throw new Error(`check() fails: ${problems.map(({ what }) => what).join("; ")}`);
  }

  #judge(figure: LawFigure, used: number, holds: boolean): void {
    if (figure.unit === undefined) delete figure.unit;
    this.figures.push({ figure, used: holds ? used : Infinity });
    if (!holds) throw new Error(describeFigure(figure));
  }
}
