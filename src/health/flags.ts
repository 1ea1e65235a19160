/** The health flags: their bits, how bad each is, and what to tell the user. */

/** What can go wrong in a world. */
export type HealthFlag =
  | "NONFINITE_Q"
  | "NONFINITE_QD"
  | "START_PEN"
  | "PEN_WARN"
  | "PEN_FAIL"
  | "TUNNEL"
  | "SPEED_FAIL"
  | "ENERGY_JUMP"
  | "JOINT_FAIL"
  | "UNCONVERGED"
  | "CONTACT_OVERFLOW"
  | "LATCHED";

/** A `DEGRADED` world goes on, less accurately. An `INVALID` one is frozen at its last good state. */
export type Severity = "OK" | "DEGRADED" | "INVALID";

/** Each flag's bit in the readout and in snapshots. */
export const Flag = {
  NONFINITE_Q: 1 << 0,
  NONFINITE_QD: 1 << 1,
  START_PEN: 1 << 2,
  PEN_WARN: 1 << 3,
  PEN_FAIL: 1 << 4,
  TUNNEL: 1 << 5,
  SPEED_FAIL: 1 << 6,
  ENERGY_JUMP: 1 << 7,
  JOINT_FAIL: 1 << 8,
  UNCONVERGED: 1 << 9,
  CONTACT_OVERFLOW: 1 << 10,
  LATCHED: 1 << 11,
} as const satisfies Record<HealthFlag, number>;

/** The flags under which a world goes on. */
export const DEGRADING = Flag.START_PEN | Flag.PEN_WARN | Flag.UNCONVERGED;

const SMALLER_STEP = "halve physics_step";

export const ADVICE: Record<HealthFlag, { what: string; fix: string }> = {
  NONFINITE_Q: {
    what: "a position is not finite",
    fix: `check the units of masses, stiffnesses and forces, or ${SMALLER_STEP}.`,
  },
  NONFINITE_QD: {
    what: "a velocity is not finite",
    fix: `check the units of masses, stiffnesses and forces, or ${SMALLER_STEP}.`,
  },
  START_PEN: {
    what: "objects overlap as built",
    fix: "move them apart; a rod's centre line belongs one radius above the surface it lies on.",
  },
  PEN_WARN: {
    what: "a contact is deeper than half the thinner part's radius",
    fix: `lower the load or the speed of impact, or ${SMALLER_STEP}.`,
  },
  PEN_FAIL: {
    what: "a contact is deeper than the thinner part's radius",
    fix: `keep objects from starting inside each other and kinematic bodies from crushing a rod, or ${SMALLER_STEP}.`,
  },
  TUNNEL: {
    what: "a rod passed through something",
    fix: `lower the speed or the load, use more segments, or ${SMALLER_STEP}.`,
  },
  SPEED_FAIL: {
    what: "something moves too fast for the physics step",
    fix: `check the units of forces, drives and paths, or ${SMALLER_STEP}.`,
  },
  ENERGY_JUMP: {
    what: "the energy rose by far more than the work done",
    fix: `start motions and loads less abruptly, or ${SMALLER_STEP}.`,
  },
  JOINT_FAIL: {
    what: "a joint, segment or attachment was pulled apart",
    fix: "lower the load, raise EA, or keep the held points within the rod's reach.",
  },
  UNCONVERGED: {
    what: "the solver stopped before it converged",
    fix: `start motions and loads less abruptly, or ${SMALLER_STEP}.`,
  },
  CONTACT_OVERFLOW: {
    what: "there were more contacts than the solver has room for",
    fix: "use fewer segments or objects, or set collide: false on shapes that need no contact.",
  },
  LATCHED: {
    what: "the world is frozen at its last good state",
    fix: "call sim.reset(), or sim.reset({ worlds }) for the failed worlds alone.",
  },
};

const NAMES = Object.keys(Flag) as HealthFlag[];

export function flagNames(flags: number): HealthFlag[] {
  return NAMES.filter((name) => flags & Flag[name]);
}

export function severityOf(flags: number): Severity {
  if (flags & ~DEGRADING) return "INVALID";
  return flags ? "DEGRADED" : "OK";
}
