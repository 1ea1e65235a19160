/**
 * How soft MuJoCo's contacts are. A contact is a spring and a damper per unit of effective mass, set by `solref`: a time
 * constant T and a damping ratio ζ, for the natural frequency ω = 1 / (T ζ). All contacts here have one calibrated ω,
 * and take ζ from the restitution e of a damped linear oscillator over half a cycle:
 *
 *   ζ = -ln e / √(π² + ln² e)
 *
 * Source of the contact model: MuJoCo's documentation, Modeling, "Solver parameters".
 */

/** The spring's angular frequency in rad/s. It is calibrated: a 4 N squeeze sinks pads 0.1 mm into a USB cable's 0.7 g links. */
const FREQUENCY = 1 / (0.00373 * 0.358);

/** With less damping than this, a body on a floor keeps bouncing by micrometres and walks. */
const RESTING_DAMPING = 0.7;

/** A contact takes the settings of the geom with the higher priority. No robot's geom outranks a chain's link. */
export const LINK_PRIORITY = 2 ** 30;

/**
 * A sliding contact of MuJoCo's glides up to 0.2 mm apart. If that ended the contact, the body would fall back and
 * hop, and could walk on under a load that friction should hold. So a shape's contacts last up to this gap, in metres.
 */
export const GLIDE_MARGIN = 2.5e-4;

/** MuJoCo's `solref`: a time constant and a damping ratio. */
export type Softness = readonly [number, number];

/** The `solref` and the `solimp` of a geom whose file sets none. */
export const MUJOCO_DEFAULT: Softness = [0.02, 1];
export const MUJOCO_IMPEDANCE = [0.9, 0.95, 0.001, 0.5, 2] as const;

/** Calibrates the soft contacts' time constant, so that the same squeeze sinks pads 1.54 mm without the chain-grip rule. */
const UNRULED_SCALE = 0.9965;

const withDamping = (ratio: number): Softness => [1 / (FREQUENCY * ratio), ratio];

/** The damping ratio at which a linear spring rebounds at `restitution` times its speed. */
function dampingRatio(restitution: number): number {
  if (restitution <= 0) return 1;
  const decrement = -Math.log(Math.min(restitution, 0.9));
  return decrement / Math.hypot(Math.PI, decrement);
}

/** A material's own softness, which a chain's links have between a robot's fingers. */
export function gripSoftness(restitution: number): Softness {
  return withDamping(dampingRatio(restitution));
}

/** A link's softness against moving bodies without the chain-grip rule: the mean of its own and MuJoCo's default. */
export function unruledSoftness(restitution: number): Softness {
  const [time, ratio] = gripSoftness(restitution);
  return [(UNRULED_SCALE * (time + MUJOCO_DEFAULT[0])) / 2, (ratio + MUJOCO_DEFAULT[1]) / 2];
}

/** The same stiffness with enough damping to come to rest. */
export function restingSoftness(restitution: number): Softness {
  return withDamping(Math.max(RESTING_DAMPING, dampingRatio(restitution)));
}
