/** Offsets into the numbers that go into the kernel's calls and come out of them. The kernel compiles this too. */

/** Three numbers and a zero. */
export const GRAVITY = 0;
export const STEP = 4;
export const EFFECTIVE_STEP = 5;
/** The share of a solution that is applied. */
export const SCALE = 6;
/** How far a node may be from the searched path. */
export const ALLOWED_STRAY = 7;
/** One rod's largest squared turn of a segment: in the last solution, and over the whole step. */
export const CORRECTION = 8;
export const MOTION = 9;
/**
 * Of the boxes about one rod's shifts since the last search, and about its motions in this step: the distance to the
 * farthest corner, and the diagonal. NaN if a shift is.
 */
export const TRAVEL = 10;
export const FLEX = 11;
export const SWEPT_TRAVEL = 12;
export const SWEPT_FLEX = 13;
export const SIZE = 14;
