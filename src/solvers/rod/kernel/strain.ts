/** Offsets into each node's four strains. The kernel compiles this too. */

export const LENGTH = 0;
export const LAST_LENGTH = 1;
/** Near enough to the joint's twist to tell how many whole turns it holds. */
export const TWIST = 2;
export const TENSION = 3;
