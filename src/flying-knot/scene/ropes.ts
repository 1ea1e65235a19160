/** The seven ropes of Suresh and Atkeson. */
import type { ThrowCommand, ThrowRope } from "./types.ts";

/** One of the paper's ropes. Its size and masses are the paper's; its stiffness, friction and ball are estimates. */
export interface PaperRope extends Omit<ThrowRope, "stretch_damping" | "bend_damping"> {
  /** What the paper calls it. */
  name: string;
  /** The weight on its end, in kg. */
  tip_mass: number;
}

/**
 * Rope 1 keeps the stiffness of the scene's usual rope. The other textiles and the chain get the EI at which they droop
 * within a guessed length (EI / weight per metre)^⅓, and an EA that follows their mass. The tube's are those of a tube
 * of that mass with Young's modulus 1.5 MPa.
 */
// prettier-ignore
const ROPES: [name: string, diameter: number, kgPerMetre: number, tip: number, EI: number, EA: number, friction: number][] = [
  ["sash cord",    0.009, 0.04,  0.018, 6.11e-5, 6111,  1],
  ["cord",         0.012, 0.081, 0.08,  1.7e-4,  9900,  1],
  ["soft braid",   0.015, 0.076, 0.08,  6.8e-5,  9300,  1],
  ["shoelace",     0.007, 0.014, 0.005, 3.7e-6,  1700,  1],
  ["twisted rope", 0.025, 0.139, 0.05,  1.4e-3,  17000, 1],
  ["steel chain",  0.02,  0.514, 0.05,  1.7e-5,  63000, 0.57],
  ["latex tube",   0.009, 0.026, 0.018, 3.3e-4,  42,    1.2],
];

/** The ball on the end stands out from the rope by this many metres, and is no smaller than the usual one. */
const BALL_RIM = 0.009;
const MIN_BALL = 0.014;

/** The paper's ropes 1 to 7, in order. */
export function paper_ropes(): PaperRope[] {
  return ROPES.map(([name, diameter, mass_per_length, tip_mass, EI, EA, friction]) => {
    const [radius, tip_radius] = [diameter / 2, Math.max(MIN_BALL, Number((diameter / 2 + BALL_RIM).toFixed(4)))];
    return { name, length: 1.1, radius, mass_per_length, EA, EI, GJ: EI, friction, tip_radius, tip_mass };
  });
}

/** `rope` and `tip_mass` for the paper's rope of that `number`. Damping keeps the ratio to stiffness that `old` has. */
export function swapRope(old: ThrowRope, number: number): Pick<ThrowCommand, "rope" | "tip_mass"> {
  const { length, radius, mass_per_length, EA, EI, GJ, friction, tip_radius, tip_mass } = paper_ropes()[number - 1];
  const damping = {
    stretch_damping: old.stretch_damping * (EA / old.EA),
    bend_damping: old.bend_damping * (EI / old.EI),
  };
  return { tip_mass, rope: { length, radius, mass_per_length, EA, EI, GJ, ...damping, friction, tip_radius } };
}
