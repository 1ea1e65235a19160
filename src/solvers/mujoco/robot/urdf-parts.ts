/** The parts of a URDF link or joint as MJCF. */
import type { Element } from "@xmldom/xmldom";
import { fromRpy, normalizeQuat, quatAt, toWxyz, type Quat } from "../../../math/quat.ts";
import { cross, norm, normalize, perpendicular, vec3At, type Vec3 } from "../../../math/vec3.ts";
import { child, children, descendants, tag } from "../xml.ts";
import { FileProblem } from "./problem.ts";

/** How many links or joints one remark names. */
const MAX_NAMED = 8;

/** Limits and mimic joints stand for metal, so they are far stiffer than MuJoCo's default. */
export const RIGID = { solref: [0.003, 1], solimp: [0.99, 0.999, 0.001] };

export const nameOf = (element: Element): string => element.getAttribute("name") ?? "";

/** The link or joint that holds an element, as it is called in a message. It is empty outside of any. */
export function ownerOf(element: Element): string {
  let owner: Element | null = element;
  while (owner && !["link", "joint"].includes(owner.tagName)) owner = owner.parentNode as Element | null;
  return owner ? `${owner.tagName} "${nameOf(owner)}"` : "";
}

/** Sentences about a file, each said once with the places that it concerns. */
export class Remarks {
  readonly #places = new Map<string, Set<string>>();

  add(sentence: string, place?: string): void {
    const places = this.#places.get(sentence) ?? new Set();
    this.#places.set(sentence, place ? places.add(place) : places);
  }

  sentences(): string[] {
    return Array.from(this.#places, ([sentence, places]) => {
      const rest = places.size > MAX_NAMED ? ` and ${places.size - MAX_NAMED} more` : "";
      return places.size > 0 ? `${sentence}: ${[...places].slice(0, MAX_NAMED).join(", ")}${rest}` : sentence;
    });
  }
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

export function frameOf(parent: Element | undefined): { pos: Vec3; turn: Quat } {
  const origin = child(parent, "origin");
  const pos = vec3At(numbers(origin, "xyz", [0, 0, 0]));
  const rpy = vec3At(numbers(origin, "rpy", [0, 0, 0]));
  if (!origin?.hasAttribute("quat_xyzw") || origin.hasAttribute("rpy")) return { pos, turn: fromRpy(rpy) };
  const quat = quatAt(numbers(origin, "quat_xyzw", 4));
  if (Math.hypot(...quat) > 0) return { pos, turn: normalizeQuat(quat) };
  throw new FileProblem(`${ownerOf(origin)}: quat_xyzw of <origin> has zero length`, 'write "0 0 0 1" for no turn.');
}

/** The `<origin>` of a joint, a collision or an inertial as MJCF attributes. */
export function originOf(parent: Element | undefined): { pos: Vec3; quat: Quat } {
  const { pos, turn } = frameOf(parent);
  return { pos, quat: toWxyz(turn) };
}

/** A `<mesh>`'s scale along each axis. */
export function scaleOf(shape: Element): number[] {
  const uniform = /^\s*\S+\s*$/.test(shape.getAttribute("scale") ?? "");
  return uniform ? Array(3).fill(number(shape, "scale", 1)) : numbers(shape, "scale", [1, 1, 1]);
}

/** The `<color>` of each named material. One may be defined in any link, and the robot's own list comes first. */
export function colorsOf(robot: Element): Map<string, Element | undefined> {
  const materials = [...children(robot, "material"), ...descendants(robot, "material")];
  const defined = materials.filter((material) => nameOf(material) && child(material, "color"));
  return new Map(defined.reverse().map((material) => [nameOf(material), child(material, "color")]));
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

/** A joint's limits, if it has any. CAD exporters write zero for a limit or an effort that they do not know. */
export function rangeOf(joint: Element): number[] | undefined {
  if (joint.getAttribute("type") === "continuous") return undefined;
  const [lower, upper] = ["lower", "upper"].map((end) => number(child(joint, "limit"), end, 0));
  if (lower > upper) throw new FileProblem(`${ownerOf(joint)} has its lower limit above its upper one`, "swap them.");
  return lower < upper ? [lower, upper] : undefined;
}

/** The MJCF joints for a URDF joint. `follows` gives the range of a mimic joint. */
export function jointsOf(joint: Element, remarks: Remarks, follows?: () => number[] | undefined): string[] {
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
  const range = follows ? follows() : rangeOf(joint);
  const effort = number(limit, "effort", 0);
  if (!follows && !range && type !== "continuous")
    remarks.add(
      "equal or missing limits are taken as none, so a joint that must not move should be fixed",
      ownerOf(joint),
    );
  if (!follows && range && (range[0] > 0 || range[1] < 0))
    remarks.add("a joint whose range leaves out 0 starts at its nearest limit, unless q gives a start", ownerOf(joint));
  if (!follows && effort <= 0 && limit?.hasAttribute("effort"))
    remarks.add("an effort that is not positive is taken as no limit", ownerOf(joint));
  const [damping, frictionloss] = ["damping", "friction"].map((attribute) => number(dynamics, attribute, 0));
  if (damping < 0 || frictionloss < 0)
    throw new FileProblem(`${ownerOf(joint)} has a negative damping or friction in <dynamics>`, "give 0 or more.");
  return [
    tag("joint", {
      name,
      type: type === "prismatic" ? "slide" : "hinge",
      axis: axisOf(joint),
      range,
      actuatorfrcrange: effort > 0 ? [-effort, effort] : undefined,
      damping,
      frictionloss,
      solreflimit: RIGID.solref,
      solimplimit: RIGID.solimp,
    }),
  ];
}
