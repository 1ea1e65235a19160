/** A cable's shape, mass, stiffness and damping, measured on its compiled links, as the options of a rod. */
import { rotate } from "../../../../math/quat.ts";
import { add, distance, dot, norm, vec3At, type Vec3 } from "../../../../math/vec3.ts";
import type { CableDescription } from "../../../../model/robot/cable.ts";
import type { Frame } from "../../../../model/robot/kinematics.ts";
import { chords, tangentsOf } from "../../../../model/rod/discretise.ts";
import { GeomType, JointType } from "../../wasm/enums.ts";
import type { Instance } from "../../wasm/instance.ts";
import { cannotConvert, rounded, type FoundCable } from "./found.ts";

/** MuJoCo's links do not stretch. The rod stretches as if its Young's modulus were at least this, in Pa. */
const STRETCH_MODULUS = 1e9;
/** MuJoCo saves six digits, so values that are nearer than this were equal. */
const SAME = 1e-4;

/** Up to this rest bend of a joint, in radians, the sag of an arc is within 1 % of MuJoCo's. */
const SLIGHT_BEND = 0.045;

/** A compiled link. */
export interface Link extends Frame {
  body: number;
  geom: number;
  /** Or -1 without a joint. */
  joint: number;
}

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const vary = (values: number[]): boolean => values.some((value) => Math.abs(value - values[0]) > SAME * values[0]);

/** The ends of the links. Each link must be a geom that runs along its x axis, from a ball joint to the next link. */
export function centreLine({ arrays: a }: Instance, { label }: FoundCable, links: Link[]): Vec3[] {
  const shapes: number[] = [GeomType.CAPSULE, GeomType.CYLINDER, GeomType.BOX];
  const tails = links.map(({ pos, quat, body, geom, joint }, i) => {
    const [half, ...aside] = vec3At(a.geom_pos, 3 * geom);
    const tail = add(pos, rotate(quat, [2 * half, 0, 0]));
    const off = Math.max(Math.hypot(...aside), distance(tail, links[i + 1]?.pos ?? tail));
    if (!shapes.includes(a.geom_type[geom]) || !(off < 0.01 * half)) {
      throw cannotConvert(label, `its link ${i} is no capsule, cylinder or box that runs along its x axis to the next`);
    }
    const ball = a.jnt_type[joint] === JointType.BALL && norm(vec3At(a.jnt_pos, 3 * joint)) < 0.01 * half;
    const start = i === 0 && (joint < 0 || a.jnt_type[joint] === JointType.FREE);
    if (a.body_jntnum[body] > 1 || !(ball || start)) {
      throw cannotConvert(label, `its link ${i} does not start with one ball joint`);
    }
    return tail;
  });
  return [...links.map(({ pos }) => pos), tails[tails.length - 1]];
}

/** The plugin's moduli in Pa. Without the plugin they are 0. */
function moduliOf({ config, label }: FoundCable): { bend: number; twist: number } {
  const stray = [...config.keys()].find((key) => !["bend", "twist", "flat", "vmax"].includes(key));
  if (stray !== undefined) throw cannotConvert(label, `the plugin has no setting "${stray}"`, "correct that key");
  const [bend, twist] = ["bend", "twist"].map((key) => {
    const modulus = Number(config.get(key) ?? 0);
    if (modulus >= 0 && modulus < Infinity) return modulus;
    throw cannotConvert(label, `the plugin's ${key} must be a modulus in Pa, got "${config.get(key)}"`, "correct it");
  });
  return { bend, twist };
}

/** The cross-section, in m, m² and m⁴. `soft` and `stiff` are its second moments, and `face` the way it bends easily. */
interface Section {
  radius: number;
  area: number;
  soft: number;
  stiff: number;
  torsion: number;
  face?: Vec3;
}

function sectionOf({ arrays: { geom_type, geom_size } }: Instance, { geom, quat }: Link): Section {
  const [radius, y, z] = vec3At(geom_size, 3 * geom);
  if (geom_type[geom] !== GeomType.BOX) {
    const moment = (Math.PI * radius ** 4) / 4;
    return { radius, area: Math.PI * radius ** 2, soft: moment, stiff: moment, torsion: 2 * moment };
  }
  const [thin, wide] = [Math.min(y, z), Math.max(y, z)];
  const area = 4 * thin * wide;
  // Roark's torsion constant of a rectangle, which the plugin uses too.
  const torsion = wide * thin ** 3 * (16 / 3 - 3.36 * (thin / wide) * (1 - (thin / wide) ** 4 / 12));
  const face = rotate(quat, z <= y ? [0, 0, 1] : [0, 1, 0]);
  return { radius: thin, area, soft: (area * thin ** 2) / 3, stiff: (area * wide ** 2) / 3, torsion, face };
}

/** The stiffness in N m/rad and the damping in N m s/rad of the joints between the links. */
function jointsOf({ arrays: a }: Instance, cable: FoundCable, links: Link[]): { stiffness: number; damping: number } {
  const { label, notes } = cable;
  const [first, ...joints] = links.map(({ joint }) => joint);
  const atDofs = (values: Float64Array): number[] => joints.map((joint) => values[a.jnt_dofadr[joint]]);
  const [stiffness, damping] = [joints.map((joint) => a.jnt_stiffness[joint]), atDofs(a.dof_damping)];
  if (vary(stiffness) || vary(damping)) throw cannotConvert(label, "its joints differ in stiffness or damping");
  if (first >= 0 && a.jnt_stiffness[first] !== 0) {
    const remedy = "give the stiffness as the plugin's bend and twist";
    throw cannotConvert(label, "its first joint has a stiffness, which is a spring to its parent", remedy);
  }
  if (first >= 0 && a.dof_damping[a.jnt_dofadr[first]] > 0) {
    notes.push("its first joint's damping against the parent is left out, so it swings for longer than in MuJoCo");
  }
  const lost = Object.entries({
    armature: atDofs(a.dof_armature),
    frictionloss: atDofs(a.dof_frictionloss),
    range: joints.map((joint) => a.jnt_limited[joint]),
  }).flatMap(([name, values]) => (values.some((value) => value > 0) ? name : []));
  if (lost.length > 0) notes.push(`its joints' ${lost.join(", ")} has no effect: a rod has none`);
  return { stiffness: stiffness[0], damping: damping[0] };
}

function surfaceOf(
  { arrays: a }: Instance,
  { notes }: FoundCable,
  links: Link[],
): { friction: number; self_contact: boolean } {
  const [{ geom }] = links;
  const [type, affinity, friction] = [a.geom_contype[geom], a.geom_conaffinity[geom], a.geom_friction[3 * geom]];
  if (type !== 1 || affinity !== 1) {
    notes.push(`contype ${type} and conaffinity ${affinity} only decide if it touches itself: a rod touches all else`);
  }
  if (a.geom_condim[geom] > 3) notes.push(`condim ${a.geom_condim[geom]} counts as 3: a rod has sliding friction only`);
  if (vary(links.map((link) => a.geom_friction[3 * link.geom])))
    notes.push("it has its first link's friction all along");
  return { friction, self_contact: (type & affinity) !== 0 };
}

/** The plugin measures a joint's strain half way between its links, but applies the moment in the first one's frame. */
function restBendNotes(points: Vec3[]): string[] {
  const tangents = tangentsOf(points);
  const bend = Math.acos(Math.min(1, ...tangents.slice(1).map((tangent, i) => dot(tangent, tangents[i]))));
  if (bend <= SLIGHT_BEND) return [];
  return [
    `its joints rest bent by up to ${rounded(bend)} rad. MuJoCo turns their moments by half of that and the rod does ` +
      "not, so a load that twists it gives another shape; more links bring the two together",
  ];
}

export function rodOptions(
  probe: Instance,
  cable: FoundCable,
  links: Link[],
  points: Vec3[],
): CableDescription["options"] {
  const { label, notes, config } = cable;
  const sections = links.map((link) => sectionOf(probe, link));
  if (vary(sections.map(({ soft }) => soft)) || vary(sections.map(({ area }) => area))) {
    throw cannotConvert(label, "its links differ in thickness");
  }
  const [{ radius, area, soft, stiff, torsion, face }] = sections;
  const lengths = chords(points);
  const length = sum(lengths);
  const { bend, twist } = moduliOf(cable);
  const { stiffness, damping } = jointsOf(probe, cable, links);
  const straight = config.get("flat") === "true";
  if (straight && stiffness > 0) {
    throw cannotConvert(label, "flat and its joints' stiffness give it two rest shapes", "remove one of them");
  }
  if (vary(lengths) && stiffness + damping > 0) {
    notes.push("its links differ in length, so its joints' own stiffness and damping are spread evenly along it");
  }
  if (!straight && bend + twist > 0) notes.push(...restBendNotes(points));
  if (links.some(({ body }) => probe.m.body_gravcomp[body] !== 0)) notes.push("its links' gravcomp has no effect");
  // A joint's value times the length that it stands for is the rod's.
  const spacing = length / links.length;
  const [EI, GJ, inPlane] = [bend * soft, twist * torsion, bend * stiff].map((own) => own + stiffness * spacing);
  const EA = Math.max(bend, STRETCH_MODULUS) * area;
  notes.push(`MuJoCo's links do not stretch; the rod does by 0.1 % under ${rounded(EA / 1000)} N`);
  if (face) {
    notes.push(
      `its boxes bend and twist as a strip that starts untwisted, but touch as a round rod of radius ${radius} m`,
    );
  }
  const masses = links.map(({ body }) => probe.arrays.body_mass[body]);
  const densities = masses.map((mass, i) => mass / lengths[i]);
  let along = 0;
  const uneven = densities.map((mass_per_length, i) => {
    return { from: along / length, to: (along += lengths[i]) / length, mass_per_length };
  });
  return {
    radius,
    segments: lengths,
    mass: sum(masses),
    EI,
    GJ,
    EA,
    bend_damping: damping * spacing,
    // This leaves only the stretch to damp, which then does not ring.
    damping_ratio: 1,
    ...surfaceOf(probe, cable, links),
    ...(straight && { rest: "straight" }),
    ...(vary(densities) && { sections: uneven }),
    ...(face && inPlane > EI && { flat: { ratio: inPlane / EI, normal: face } }),
  };
}
