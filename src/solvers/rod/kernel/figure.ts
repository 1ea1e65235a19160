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
/** How near two capsules must come to be examined. */
export const MARGIN = 10;
export const SIZE = 11;
