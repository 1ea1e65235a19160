/** Assertions on measured figures. Each remembers the case that came closest to its bound, for the law's line. */
import { assert } from "vitest";

const show = (value: number, unit = "", digits = 3) => {
  const rounded = Number(value.toPrecision(digits));
  const text = rounded !== 0 && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
  return unit ? `${text} ${unit}` : text;
};

export class Figures {
  readonly #closest: Map<string, { used: number; text: string }>;

  constructor(closest) {
    this.#closest = closest;
  }

  /** `value` equals `expected` within a share of it (`relative`) or an amount (`absolute`). */
  near(label: string, value: number, expected: number, bound: { relative?: number; absolute?: number; unit?: string }) {
    const { relative, absolute = relative * Math.abs(expected), unit } = bound;
    const margin = relative === undefined ? show(absolute) : show(100 * relative, "%");
    const text = `${show(value, unit, 6)} (${show(expected, "", 6)} ± ${margin})`;
    this.#judge(label, text, Math.abs(value - expected) / absolute, Math.abs(value - expected) <= absolute);
  }

  below(label: string, value: number, limit: number, unit?: string) {
    this.#judge(
      label,
      `${show(value, unit)} (under ${show(limit, "", 4)})`,
      (value - limit) / Math.abs(limit || 1),
      value < limit,
    );
  }

  above(label: string, value: number, limit: number, unit?: string) {
    this.#judge(
      label,
      `${show(value, unit)} (over ${show(limit, "", 4)})`,
      (limit - value) / Math.abs(limit || 1),
      value > limit,
    );
  }

  /** `used` ranks the cases: the larger, the nearer to failing. */
  #judge(label, figure, used, holds) {
    const text = `${label} ${figure}`;
    assert(holds, text);
    if (!(this.#closest.get(label)?.used >= used)) this.#closest.set(label, { used, text });
  }
}
