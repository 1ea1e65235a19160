/** The parts of a URDF link or joint as MJCF. */
import type { Element } from "@xmldom/xmldom";
import { conjugate, fromRpy, rotate, toWxyz, type Quat } from "../../../math/quat.ts";
import { cross, dot, norm, normalize, perpendicular, vec3At, type Vec3 } from "../../../math/vec3.ts";
import { child, tag } from "../xml.ts";
import { FileProblem } from "./problem.ts";

/** A link with a mass but no usable inertia is taken as a ball of this radius, in metres. */
const GUESSED_RADIUS = 0.03;

/** Limits and mimic joints stand for metal, so they are far stiffer than MuJoCo's default. */
export const RIGID = { solref: [0.003, 1], solimp: [0.99, 0.999, 0.001] };

export const nameOf = (element: Element): string => element.getAttribute("name") ?? "";

/** The link or joint that holds an element, as it is called in a message. */
function ownerOf(element: Element): string {
  let owner = element;
  while (!["link", "joint"].includes(owner.tagName)) owner = owner.parentNode as Element;
  return `${owner.tagName} "${nameOf(owner)}"`;
}

/** An attribute's numbers. Without the attribute it gives `fallback`, or fails if that is a count. */
export function numbers(element: Element | undefined, attribute: string, fallback: number[] | number): number[] {
  const text = element?.getAttribute(attribute)?.trim();
  if (!element || (!text && typeof fallback !== "number")) return typeof fallback === "number" ? [] : fallback;
  const count = typeof fallback === "number" ? fallback : fallback.length;
  const values = text ? text.split(/[\s,]+/).map(Number) : [];
  if (values.length === count && values.every(Number.isFinite)) return values;
  throw new FileProblem(
    `${ownerOf(element)}: ${attribute} of <${element.tagName}> must be ${count === 1 ? "a number" : `${count} numbers`}, got "${text ?? ""}"`,
    "write the numbers with decimal points and spaces between them.",
  );
}

export function number(element: Element | undefined, attribute: string, fallback: number): number {
  return numbers(element, attribute, [fallback])[0];
}

function frameOf(parent: Element | undefined): { pos: Vec3; turn: Quat } {
  const origin = child(parent, "origin");
  return { pos: vec3At(numbers(origin, "xyz", [0, 0, 0])), turn: fromRpy(vec3At(numbers(origin, "rpy", [0, 0, 0]))) };
}

/** The `<origin>` of a joint, a collision or an inertial as MJCF attributes. */
export function originOf(parent: Element | undefined): { pos: Vec3; quat: Quat } {
  const { pos, turn } = frameOf(parent);
  return { pos, quat: toWxyz(turn) };
}

/** The link's `<inertial>`, or nothing if it has no mass. `guessed` collects the links whose inertia was unusable. */
export function inertialOf(link: Element, guessed: string[]): string | undefined {
  const inertial = child(link, "inertial");
  const mass = number(child(inertial, "mass"), "value", 0);
  if (mass <= 0) return undefined;
  const { pos, turn } = frameOf(inertial);
  const [xx, yy, zz, xy, xz, yz] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"].map((entry) =>
    number(child(inertial, "inertia"), entry, 0),
  );
  const rows: Vec3[] = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]; // prettier-ignore
  if (!(
    xx > 0 &&
    xx * yy > xy * xy &&
    dot(rows[0], cross(rows[1], rows[2])) > 1e-12 * (xx + yy + zz) ** 3 &&
    xx + yy + zz > 1e-12
  )) {
    guessed.push(nameOf(link));
    return tag("inertial", { pos, mass, diaginertia: Array(3).fill(0.4 * mass * GUESSED_RADIUS ** 2) });
  }
  // Entry (i, j) in the link's frame is u' I v, where u and v are that frame's axes i and j in the inertial's.
  const axis = (i: number): Vec3 => rotate(conjugate(turn), [Number(i === 0), Number(i === 1), Number(i === 2)]);
  const entry = (i: number, j: number): number => dot(axis(i), vec3At(rows.map((row) => dot(row, axis(j)))));
  const fullinertia = [entry(0, 0), entry(1, 1), entry(2, 2), entry(0, 1), entry(0, 2), entry(1, 2)];
  return tag("inertial", { pos, mass, fullinertia });
}

/** A primitive's MJCF `size`. */
export function primitiveSize(shape: Element): number[] {
  if (shape.tagName === "box") return numbers(shape, "size", 3).map((edge) => edge / 2);
  if (shape.tagName === "sphere") return numbers(shape, "radius", 1);
  if (shape.tagName === "cylinder" || shape.tagName === "capsule") {
    return [numbers(shape, "radius", 1)[0], numbers(shape, "length", 1)[0] / 2];
  }
  throw new FileProblem(
    `${ownerOf(shape)} has a <${shape.tagName}> as its geometry`,
    "use a box, cylinder, sphere, capsule or mesh.",
  );
}

function axisOf(joint: Element): Vec3 {
  const axis = vec3At(numbers(child(joint, "axis"), "xyz", [1, 0, 0]));
  if (norm(axis) > 0) return normalize(axis);
  throw new FileProblem(
    `${ownerOf(joint)} has an axis of zero length`,
    'give it a direction, such as <axis xyz="0 0 1"/>.',
  );
}

/** The MJCF joints for a URDF joint. CAD exporters write zero for a limit or an effort that they do not know. */
export function jointsOf(joint: Element): string[] {
  const [name, type] = [nameOf(joint), joint.getAttribute("type")];
  if (type === "fixed") return [];
  if (type === "floating") return [tag("freejoint", { name })];
  if (type === "planar") {
    const axis = axisOf(joint);
    const [x, y] =
      axis[2] === 1
        ? [
            [1, 0, 0],
            [0, 1, 0],
          ]
        : [perpendicular(axis), cross(axis, perpendicular(axis))];
    const slides = [
      tag("joint", { name: `${name}_x`, type: "slide", axis: x }),
      tag("joint", { name: `${name}_y`, type: "slide", axis: y }),
    ];
    return [...slides, tag("joint", { name: `${name}_yaw`, axis })];
  }
  if (type !== "revolute" && type !== "continuous" && type !== "prismatic") {
    throw new FileProblem(
      `${ownerOf(joint)} has the type "${type ?? ""}"`,
      "use revolute, continuous, prismatic, fixed, floating or planar.",
    );
  }
  const [limit, dynamics] = [child(joint, "limit"), child(joint, "dynamics")];
  const range = type === "continuous" ? [0, 0] : [number(limit, "lower", 0), number(limit, "upper", 0)];
  if (range[0] > range[1])
    throw new FileProblem(`${ownerOf(joint)} has its lower limit above its upper one`, "swap them.");
  const effort = number(limit, "effort", 0);
  return [
    tag("joint", {
      name,
      type: type === "prismatic" ? "slide" : "hinge",
      axis: axisOf(joint),
      range: range[0] < range[1] ? range : undefined,
      actuatorfrcrange: effort > 0 ? [-effort, effort] : undefined,
      damping: number(dynamics, "damping", 0),
      frictionloss: number(dynamics, "friction", 0),
      solreflimit: RIGID.solref,
      solimplimit: RIGID.solimp,
    }),
  ];
}
