/**
 * A column names one readable number of a world. From 0 up it is an offset into the readout; below 0 it stands for a
 * rod's writhe, which is worked out only when it is read.
 */
import { flatWrithe } from "../knots/gauss.ts";
import type { ReadoutLayout } from "./readout.ts";
import type { Model } from "./types.ts";

export function writheColumn(rod: number): number {
  return -1 - rod;
}

/** Copies the `columns` of one world's `readout` into `out`, from `at` on. */
export function readColumns(
  source: { readonly model: Model; readonly layout: ReadoutLayout },
  readout: Float64Array,
  columns: Int32Array,
  out: Float64Array,
  at: number,
): void {
  for (let i = 0; i < columns.length; i++) {
    const column = columns[i];
    if (column >= 0) {
      out[at + i] = readout[column];
    } else {
      const rod = -1 - column;
      const { segments, closed } = source.model.rods[rod];
      out[at + i] = flatWrithe(readout, source.layout.rods[rod].points, closed ? segments : segments + 1, closed);
    }
  }
}
