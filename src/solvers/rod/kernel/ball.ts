/** Offsets into a capsule's bounding ball, and into what is known of all of one rod's. The kernel compiles this too. */

/** The centre when the step begins comes first. */
export const RADIUS = 3;
export const SIZE = 4;

/** A rod's largest ball, the most that neighbouring centres differ, and its nodes' longest motion. */
export const LARGEST_BALL = 0;
export const STRIDE = 1;
export const LONGEST_MOTION = 2;
export const EXTENT_SIZE = 3;
