/** Finds the knot in a frame. */
import { AlloyError } from "../base/errors.ts";
import { valuesOf, type RecordedFrame, type Recording } from "../io/recording.ts";
import { arcLengths } from "../knots/curve.ts";
import { analyze, type KnotAnalysis } from "../knots/index.ts";
import { vec3At, type Vec3 } from "../math/vec3.ts";

export interface Knot {
  rod: string;
  analysis: KnotAnalysis;
  /** The first point of the centre line that it takes up, and one past the last. */
  nodes: [number, number];
}

const KNOT_NAMES: Record<string, string | undefined> = { "3_1": "Overhand knot", "4_1": "Figure-eight knot" };
const found = new WeakMap<RecordedFrame, Map<number, Knot | undefined>>();

export function pointsOf(values: Float64Array): Vec3[] {
  return Array.from({ length: values.length / 3 }, (_, i) => vec3At(values, 3 * i));
}

function search({ geometry }: Recording, frame: RecordedFrame, slot: number): Knot | undefined {
  for (const { name, closed } of geometry.rods) {
    const all = pointsOf(valuesOf(frame, `${name}.points`, slot));
    try {
      const analysis = analyze(closed ? all.slice(0, -1) : all, { closed });
      if (analysis.knot_type.name === "0_1") continue;
      const arcs = arcLengths(all);
      const [from, to] = (analysis.knot_span ?? [0, 1]).map((fraction) => fraction * arcs[arcs.length - 1]);
      const nodes: Knot["nodes"] = [
        arcs.findLastIndex((arc) => arc <= from),
        arcs.findLastIndex((arc) => arc < to) + 2,
      ];
      return { rod: name, analysis, nodes };
    } catch (error) {
      // A centre line that passes through itself has no knot type.
      if (!(error instanceof AlloyError)) throw error;
    }
  }
  return undefined;
}

/** The knot of the first rod that has one. */
export function knotIn(recording: Recording, frame: RecordedFrame, slot: number): Knot | undefined {
  const bySlot = found.get(frame) ?? new Map<number, Knot | undefined>();
  if (!bySlot.has(slot)) found.set(frame, bySlot.set(slot, search(recording, frame, slot)));
  return bySlot.get(slot);
}

export function describeKnot({ analysis }: Knot): string {
  const { name } = analysis.knot_type;
  return `${KNOT_NAMES[name] ?? "Knot"} (${name})`;
}
