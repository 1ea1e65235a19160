/**
 * The records that describe one Newton system, in doubles. The solver writes them and the kernel reads them in place.
 * Both TypeScript and AssemblyScript compile this file, so it holds nothing but integer constants.
 *
 * The unknowns come in blocks of four: a node's displacement, and the spin of the segment that starts there.
 * A symmetric 3 x 3 matrix is stored as xx, yx, yy, zx, zy, zz.
 */

/** One record a node, for the segment that starts there and the joint at that node. */
export const SEGMENT_SIZE = 24;
export const TANGENT = 0;
export const INVERSE_LENGTH = 3;
/** The stiffness of the segment's edge vector along its tangent, and across it. */
export const AXIAL = 4;
export const LATERAL = 5;
/** The joint's symmetric stiffness against the relative turn of its two segments. */
export const JOINT_STIFFNESS = 6;
/** The solve reads none of the rest. */
export const JOINT_MOMENT = 12;
export const LENGTH = 15;
/** h' times the segment's angular velocity, and that along its tangent. */
export const TURN = 16;
export const SPIN = 19;
/** Of the joint's bend φ: φ², φ / sin(φ/2) and 1 / cos(φ/2). */
export const BEND_SQUARED = 20;
export const BEND_RATIO = 21;
export const INVERSE_COSINE = 22;

/**
 * A link ties any blocks together through three rows u = J dx, and adds J' K J to the matrix and J' f to the right
 * side. Contacts and attachments are links, whether their partner is a rod or a body in the border.
 */
export const LINK_SIZE = 12;
export const LINK_STIFFNESS = 0;
export const LINK_FORCE = 6;
/** Written by the solve, for idle links too: J dx. */
export const LINK_MOTION = 9;

/** Each link's integers. Its terms end where the next link's begin. */
export const LINK_INFO_SIZE = 3;
export const LINK_FIRST_TERM = 0;
export const LINK_ACTIVE = 1;
/** A contact between two segments, two terms each. Many of these are cheaper to iterate over than to factor. */
export const LINK_DIVISIBLE = 2;

/** A term is J's part for one block: three rows of four. */
export const TERM_SIZE = 12;

export const SOLVED = 0;
export const NOT_POSITIVE = 1;
export const TOO_DENSE = 2;
/** The iteration ran out before it met its tolerance. The result is still a step downhill. */
export const ROUGH = 3;
