/** Says which parts of a URDF have no effect here, and which look like slips. ROS passes over both without a word. */
import type { Element } from "@xmldom/xmldom";
import { nearNames, quotedList } from "../../../base/suggest.ts";
import { child, children } from "../xml.ts";
import type { Reading } from "./reading.ts";
import { colorsOf, nameOf, ownerOf, Remarks } from "./urdf-parts.ts";

/** Each element of URDF 1.2 with its attributes, then the elements that it may hold. A `*` marks one that may repeat. */
const GRAMMAR = new Map(
  Object.entries({
    robot: ["name version", "link* joint* material* transmission* gazebo* ros2_control* sensor* mujoco"],
    link: ["name type", "inertial visual* collision*"],
    inertial: ["", "origin mass inertia"],
    mass: ["value"],
    inertia: ["ixx ixy ixz iyy iyz izz"],
    visual: ["name group", "origin geometry material"],
    collision: ["name group", "origin geometry material"],
    origin: ["xyz rpy quat_xyzw"],
    geometry: ["", "box cylinder sphere capsule mesh"],
    box: ["size"],
    cylinder: ["radius length"],
    capsule: ["radius length"],
    sphere: ["radius"],
    mesh: ["filename scale"],
    material: ["name", "color texture"],
    color: ["rgba"],
    texture: ["filename"],
    joint: ["name type", "origin parent child axis limit dynamics mimic calibration safety_controller"],
    parent: ["link"],
    child: ["link"],
    axis: ["xyz"],
    limit: ["lower upper effort velocity acceleration deceleration jerk"],
    dynamics: ["damping friction"],
    mimic: ["joint multiplier offset"],
  }).map(([name, lists]) => [name, [0, 1].map((i) => lists[i]?.split(" ").filter(Boolean) ?? [])]),
);

/** The elements that are understood and left out, each with what follows from that. */
const LEFT_OUT = new Map(
  Object.entries({
    gazebo: "<gazebo> has no effect, so its friction, contact settings, sensors and plugins are left out",
    transmission: "<transmission> has no effect, so servos act at the joints and add no motor inertia",
    ros2_control: "<ros2_control> has no effect, so start values come from q and gains from servos",
    sensor: "<sensor> has no effect",
    calibration: "<calibration> has no effect",
    safety_controller: "<safety_controller> has no effect, so only <limit> stops a joint",
    texture: "<texture> is not drawn",
  }),
);

/** Whether an element is one of those that describe links and joints. */
export const isUrdfElement = (name: string): boolean => GRAMMAR.has(name);
/** Whether a URDF may hold the element, be it only for another program. */
export const isKnownElement = (name: string): boolean => GRAMMAR.has(name) || LEFT_OUT.has(name);

const RATE_LIMITS = ["velocity", "acceleration", "deceleration", "jerk"];

class Review {
  readonly ignored = new Remarks();
  readonly slips = new Remarks();

  element(element: Element): void {
    const { tagName } = element;
    const consequence = LEFT_OUT.get(tagName);
    if (consequence) return this.ignored.add(consequence, placeOf(element));
    const [attributes, parts] = GRAMMAR.get(tagName) ?? [];
    if (!attributes) return;
    const absent = attributes.filter((name) => !element.hasAttribute(name));
    for (const { name } of Array.from(element.attributes)) {
      if (!attributes.includes(name) && !/^(xmlns|xsi:|xml:)/.test(name))
        this.#unknown(element, `the attribute ${name} of <${tagName}>`, nearNames(name, absent));
    }
    const known = parts.map((part) => part.replace("*", ""));
    const seen = new Set<string>();
    for (const part of children(element)) {
      const name = part.tagName;
      const kind = tagName === "geometry" ? "shape" : `<${name}>`;
      if (!known.includes(name)) {
        // An element of URDF in the wrong place is a slip too.
        this.#unknown(element, `<${name}> in <${tagName}>`, nearNames(name, known), GRAMMAR.has(name));
      } else if (seen.has(kind) && parts.includes(name)) {
        this.slips.add(`a second ${kind} in <${tagName}> is ignored`, placeOf(element));
      } else {
        seen.add(kind);
        this.element(part);
      }
    }
    this.#meaning(element);
  }

  #unknown(owner: Element, what: string, near: string[], misplaced = false): void {
    const guess = near.length > 0 ? ` (did you mean ${quotedList(near)}?)` : "";
    (guess || misplaced ? this.slips : this.ignored).add(`${what} is not URDF, and is ignored${guess}`, placeOf(owner));
  }

  #meaning(element: Element): void {
    const { tagName } = element;
    const place = placeOf(element);
    if (tagName === "limit") {
      for (const rate of RATE_LIMITS.filter((name) => Number(element.getAttribute(name)) > 0))
        this.ignored.add(`the ${rate} of <limit> is not enforced, so keep the targets within it`, place);
    } else if (tagName === "joint" && /^(planar|floating)$/.test(element.getAttribute("type") ?? "")) {
      for (const part of children(element, "limit", "dynamics", "mimic"))
        this.ignored.add(`<${part.tagName}> has no effect on a planar or floating joint`, place);
    } else if (/^(collision|visual)$/.test(tagName) && children(child(element, "geometry")).length === 0) {
      this.slips.add(`<${tagName}> has no shape in a <geometry>, and is ignored`, place);
    } else if (tagName === "origin" && element.hasAttribute("rpy") && element.hasAttribute("quat_xyzw")) {
      this.slips.add("the quat_xyzw of an <origin> that also has rpy is ignored", place);
    } else if (tagName === "color" && Number(element.getAttribute("rgba")?.trim().split(/\s+/)[3]) < 1) {
      this.ignored.add("a translucent <color> is drawn opaque", place);
    }
  }
}

/** The link or joint that an element belongs to, if there is one. */
function placeOf(element: Element): string | undefined {
  const reference = element.getAttribute("reference");
  return reference ? `"${reference}"` : ownerOf(element) || undefined;
}

export function reviewUrdf(robot: Element, { notes, warnings }: Reading): void {
  const review = new Review();
  review.element(robot);
  const colors = colorsOf(robot);
  for (const visual of children(robot, "link").flatMap((link) => children(link, "visual"))) {
    const material = child(visual, "material");
    if (material && children(material).length === 0 && nameOf(material) && !colors.has(nameOf(material)))
      review.ignored.add(`the material "${nameOf(material)}" has no <color> anywhere in the file`, ownerOf(visual));
  }
  for (const part of children(child(robot, "mujoco"))) {
    const unused = Array.from(part.attributes, ({ name }) => name).filter((name) => name !== "meshdir");
    if (part.tagName !== "compiler") review.ignored.add(`<${part.tagName}> in <mujoco> has no effect`);
    else if (unused.length > 0) review.ignored.add(`${unused.join(", ")} of <compiler> in <mujoco> has no effect`);
  }
  notes.push(...review.ignored.sentences());
  for (const slip of review.slips.sentences()) warnings.add(slip);
}
