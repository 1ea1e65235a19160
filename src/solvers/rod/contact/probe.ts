/** The question and answer of a distance query. They pass through one array so that no number is boxed. */

export const Probe = {
  /** Asked: a point. */
  POINT: 0,
  /** Answered: the surface's outward normal at the nearest point. */
  NORMAL: 3,
  /** Negative inside. */
  DISTANCE: 6,
  /** The surface's radius there, if it is round; 0 for faces and edges. */
  ROUNDING: 7,
  SIZE: 8,
} as const;

export const probe = new Float64Array(Probe.SIZE);
