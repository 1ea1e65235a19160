/** Says which settings of a compiled MJCF file do not reach the scene's own shapes and rods. Each sentence names the elements. */
import { shortList } from "../../../base/suggest.ts";
import { MUJOCO_DEFAULT, MUJOCO_IMPEDANCE } from "../compose/softness.ts";
import { SensorType, Transmission } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";

/** The bit that shapes and rods have in `contype` and `conaffinity`, as MuJoCo's geoms do by default. */
export const SCENE_BIT = 1;

/** The names that a finding is about, and the sentence for their list. */
type Finding = [names: string[], sentence: (list: string) => string];

function geomFindings(instance: Instance): Finding[] {
  const { arrays: a, m } = instance;
  const [names, bodies] = [instance.names("geom"), instance.names("body")];
  const mask = (geom: number): number => a.geom_contype[geom] | a.geom_conaffinity[geom];
  const where = (test: (geom: number) => boolean): string[] =>
    names.flatMap((name, geom) => (test(geom) ? name || `a geom of ${bodies[a.geom_bodyid[geom]]}` : []));
  const touching = (test: (geom: number) => boolean): string[] =>
    where((geom) => (mask(geom) & SCENE_BIT) !== 0 && test(geom));
  const differs = (values: Float64Array, geom: number, usual: readonly number[]): boolean =>
    usual.some((value, k) => values[usual.length * geom + k] !== value);
  const hasOwnSoftness = (geom: number): boolean =>
    differs(a.geom_solref, geom, MUJOCO_DEFAULT) || differs(a.geom_solimp, geom, MUJOCO_IMPEDANCE);
  return [
    [
      where((geom) => mask(geom) !== 0 && (mask(geom) & SCENE_BIT) === 0),
      (list) => `shapes and rods have contype and conaffinity 1, so they pass through ${list}`,
    ],
    [
      touching((geom) => a.geom_priority[geom] === 0 && hasOwnSoftness(geom)),
      (list) =>
        `shapes and rods keep their own softness against the solref and solimp of ${list}; priority="1" overrides a shape's`,
    ],
    [
      touching((geom) => a.geom_priority[geom] > 0 && hasOwnSoftness(geom)),
      (list) => `rods keep their own softness against the solref and solimp of ${list}`,
    ],
    [
      touching((geom) => a.geom_condim[geom] > 3),
      (list) => `rods feel only sliding friction, not the torsional and rolling friction that condim gives ${list}`,
    ],
    [
      touching((geom) => a.geom_margin[geom] > 0),
      (list) => `elastic rods touch ${list} at the surface, without the margin`,
    ],
    [touching((geom) => m.geom_adhesion[geom] !== 0), (list) => `the adhesion of ${list} does not hold elastic rods`],
  ];
}

function sensorFindings(instance: Instance): Finding[] {
  const { m } = instance;
  const of = (types: number[], test: (id: number) => boolean = () => true): string[] =>
    instance.names("sensor").filter((_, id) => types.includes(m.sensor_type[id]) && test(id));
  const { TOUCH, FORCE, TORQUE, RANGEFINDER, CONTACT, TACTILE, POTENTIAL_ENERGY, KINETIC_ENERGY } = SensorType;
  return [
    [of([RANGEFINDER]), (list) => `the rangefinder ${list} sees neither elastic rods nor geoms that are only drawn`],
    [of([CONTACT, TACTILE]), (list) => `the contact or tactile sensor ${list} does not feel elastic rods`],
    [
      of([TOUCH, FORCE, TORQUE], (id) => m.sensor_history[2 * id] > 0),
      (list) => `the sensor ${list} has a delay or an interval, and so leaves out the loads of elastic rods`,
    ],
    [
      of([POTENTIAL_ENERGY, KINETIC_ENERGY]),
      (list) => `the energy sensor ${list} reads all of MuJoCo's bodies in the scene`,
    ],
  ];
}

function otherFindings(instance: Instance): Finding[] {
  const { arrays: a, m } = instance;
  const actuators = instance.names("actuator");
  return [
    [instance.names("flex"), (list) => `elastic rods pass through the flex ${list}, which is not drawn`],
    [
      actuators.filter((_, id) => a.actuator_trntype[id] === Transmission.BODY),
      (list) => `the adhesion actuator ${list} does not hold elastic rods`,
    ],
    [
      actuators.filter((_, id) => m.actuator_ctrlnum[id] > 1),
      (list) => `set_controls reaches only the first of the controls of the actuator ${list}`,
    ],
  ];
}

/** Sentences for `routes()`. */
export function reviewMjcf(instance: Instance): string[] {
  const findings = [...geomFindings(instance), ...sensorFindings(instance), ...otherFindings(instance)];
  return findings.flatMap(([names, sentence]) => (names.length > 0 ? sentence(shortList(names)) : []));
}
