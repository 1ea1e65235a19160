/** Assertions on measured figures. Each remembers the case that came closest to its bound, for the law's line. */
import { assert } from "vitest";

const show = (value: number, unit = "", digits = 3) => {
  const rounded = Number(value.toPrecision(digits));
  const text = rounded !== 0 && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
  return unit ? `${text} ${unit}` : text;
};

/** A measurement in words. */
export interface Figure {
  label: string;
  measured: string;
  expected: string;
  /** For a figure with an expected value, how far off it is. */
  error?: string;
  /** Ranks the cases: the larger, the nearer to failing. */
  used: number;
}

export const describeFigure = ({ label, measured, expected }: Figure) => `${label} ${measured} (${expected})`;

export class Figures {
  readonly #closest: Map<string, Figure>;

  constructor(closest) {
    this.#closest = closest;
  }

  /** `value` equals `expected` within a share of it (`relative`) or an amount (`absolute`). */
  near(label: string, value: number, expected: number, bound: { relative?: number; absolute?: number; unit?: string }) {
    const { relative, absolute = relative * Math.abs(expected), unit } = bound;
    const off = value - expected;
    const [margin, error] =
      relative === undefined
        ? [show(absolute), show(off, unit, 2)]
        : [show(100 * relative, "%"), show((100 * off) / expected, "%", 2)];
    const figure = { label, measured: show(value, unit, 6), expected: `${show(expected, "", 6)} ± ${margin}`, error };
    this.#judge({ ...figure, used: Math.abs(off) / absolute }, Math.abs(off) <= absolute);
  }

  below(label: string, value: number, limit: number, unit?: string) {
    const figure = { label, measured: show(value, unit), expected: `under ${show(limit, "", 4)}` };
    this.#judge({ ...figure, used: (value - limit) / Math.abs(limit || 1) }, value < limit);
  }

  above(label: string, value: number, limit: number, unit?: string) {
    const figure = { label, measured: show(value, unit), expected: `over ${show(limit, "", 4)}` };
    this.#judge({ ...figure, used: (limit - value) / Math.abs(limit || 1) }, value > limit);
  }

  #judge(figure: Figure, holds: boolean) {
    assert(holds, describeFigure(figure));
    if (!(this.#closest.get(figure.label)?.used >= figure.used)) this.#closest.set(figure.label, figure);
  }
}
