/** Offsets into each node's block of properties. Stiffnesses are per segment or per joint. The kernel compiles this too. */

/** The two inertias lie side by side, as a node's z and its spin do. */
export const MASS = 0;
export const SPIN_INERTIA = 1;
export const STRETCH = 2;
export const STRETCH_DAMPING = 3;
export const BEND_X = 4;
export const BEND_Y = 5;
export const BEND_DAMPING = 6;
export const TWIST = 7;
export const TWIST_DAMPING = 8;
/** Two numbers. */
export const REST_BEND = 9;
/** The bend beyond which the two segments' surfaces would meet, and the spring that then resists. */
export const STOP_ANGLE = 11;
export const STOP_STIFFNESS = 12;
/** N/m for each metre of rod in contact. */
export const CONTACT = 13;
/** The tip ball's moment of inertia, at a rod's last node. */
export const TIP_INERTIA = 14;
/** The bend and the twist at which the joint's surface begins to yield, or infinity. */
export const YIELD_BEND = 15;
export const YIELD_TWIST = 16;
/** The material's H / E and 3 G / E. */
export const HARDENING = 17;
export const SHEAR = 18;
/** The bending spring that keeps the segment from buckling: that of the joint at its end, or else at its start. */
export const BRACING = 19;
/** The turn between the frames at a ring's seam that is no twist. */
export const SEAM_TWIST = 20;
export const SIZE = 21;
