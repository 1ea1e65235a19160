/** What every solver reports of a world after each control period. The health checks see nothing else. */
export const Diagnostic = {
  /** Mechanical energy: kinetic, gravitational and elastic, contacts included. */
  ENERGY: 0,
  /** Work done since the built state by wrenches, servos, kinematic bodies, attachments and the stick anchor. */
  WORK: 1,
  /**
   * The size of the energies involved: kinetic and elastic energy, plus that of a fall by the objects' own size.
   * A gain beyond `WORK` is judged against it.
   */
  ENERGY_SCALE: 2,
  /** The fastest point's speed, divided by the highest speed that this scene's time step can resolve. */
  SPEED_RATIO: 3,
  /** The deepest overlap now, in metres. */
  PENETRATION: 4,
  /** The deepest overlap at any step of the period, in metres. */
  PEAK_PENETRATION: 5,
  /** The largest overlap of the period as a fraction of the thinner part's radius. */
  PENETRATION_RATIO: 6,
  /** The largest ratio of a joint's gap or stretch to that joint's limit. */
  JOINT_RATIO: 7,
  /** The next five count events in the period; any value above 0 raises the flag of the same name. */
  NONFINITE_Q: 8,
  NONFINITE_QD: 9,
  TUNNEL: 10,
  UNCONVERGED: 11,
  CONTACT_OVERFLOW: 12,
  /**
   * Who is behind those, if the solver knows, each as an object's index plus 1. First come two numbers each for the pair
   * of `PENETRATION_RATIO` and for one that tunnelled, and then the object that kept a step from converging.
   */
  DEEPEST_PAIR: 13,
  CROSSED_PAIR: 15,
  TROUBLED: 17,
  SIZE: 18,
} as const;
