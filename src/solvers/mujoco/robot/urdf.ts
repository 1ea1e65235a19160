/** Turns a URDF into MJCF. Fixed links keep their names, collision meshes become hulls, and visuals are left out. */
import type { Element } from "@xmldom/xmldom";
import { quotedList, suggestNames } from "../../../base/suggest.ts";
import { restingSoftness } from "../compose/softness.ts";
import { child, children, descendants, parseXml, tag } from "../xml.ts";
import { hullOf, isCollada, missingMesh } from "./meshes.ts";
import { FileProblem } from "./problem.ts";
import { COLLISION_GROUP, MAX_NESTED, tooDeep, type Reading } from "./reading.ts";
import { inertialOf, jointsOf, nameOf, number, numbers, originOf, primitiveSize, RIGID } from "./urdf-parts.ts";

/** What a moving link weighs when the file gives it no mass and no shape. */
const TOKEN_INERTIAL = tag("inertial", { pos: [0, 0, 0], mass: 1e-3, diaginertia: [1e-6, 1e-6, 1e-6] });

export const endOf = (joint: Element, end: "parent" | "child"): string => child(joint, end)?.getAttribute("link") ?? "";

function refuseXacro(robot: Element): void {
  const macro = descendants(robot, "*").find((element) => element.tagName.startsWith("xacro:"));
  const parts = children(robot, "link", "joint").flatMap((part) => [part, ...descendants(part, "*")]);
  const values = parts.flatMap(({ attributes }) => Array.from(attributes, ({ value }) => value));
  const sign = macro ? `<${macro.tagName}>` : values.find((value) => /\$\{|\$\((?!find)/.test(value));
  if (sign === undefined) return;
  throw new FileProblem(
    `it is a xacro file that has not been expanded (it has ${sign})`,
    "expand it first: xacro robot.urdf.xacro > robot.urdf",
  );
}

function byName(robot: Element, kind: "link" | "joint"): Map<string, Element> {
  const named = new Map<string, Element>();
  for (const element of children(robot, kind)) {
    const name = nameOf(element);
    if (name === "" || named.has(name)) {
      throw new FileProblem(
        name ? `two ${kind}s are called "${name}"` : `a ${kind} has no name`,
        `give each ${kind} its own name.`,
      );
    }
    named.set(name, element);
  }
  return named;
}

/** The root link's name, after checking that the joints make one tree. */
function rootOf(links: Map<string, Element>, joints: Element[]): string {
  const parents = new Map<string, string>();
  for (const joint of joints) {
    const [parent, link] = [endOf(joint, "parent"), endOf(joint, "child")];
    const unknown = [parent, link].find((name) => !links.has(name) && name !== "world");
    if (unknown !== undefined) {
      throw new FileProblem(
        `joint "${nameOf(joint)}" joins the link "${unknown}", which does not exist`,
        suggestNames(unknown, links.keys()),
      );
    }
    if (parents.has(link))
      throw new FileProblem(
        `link "${link}" is the child of two joints`,
        "a URDF is a tree; write a closed loop in MJCF.",
      );
    parents.set(link, parent);
  }
  const roots = [...new Set([...links.keys(), ...parents.values()])].filter((name) => !parents.has(name));
  if (links.size === 0) throw new FileProblem("it has no links", "give a URDF with at least one <link>.");
  if (roots.length === 1) return roots[0];
  const found =
    roots.length > 0 ? `no joint connects the links ${quotedList(roots.slice(0, 5), "and")}` : "its joints form a loop";
  throw new FileProblem(found, "join the links into one tree.");
}

class Converter {
  readonly assets: string[] = [];
  /** Links on floating joints, which MuJoCo wants directly in the world. */
  readonly floating: string[] = [];
  readonly guessed: string[] = [];
  readonly reached = new Set<string>();
  readonly #links: Map<string, Element>;
  readonly #joints: Element[];
  readonly #reading: Reading;
  readonly #meshFolders: string[];

  constructor(robot: Element, links: Map<string, Element>, joints: Element[], reading: Reading) {
    this.#links = links;
    this.#joints = joints;
    this.#reading = reading;
    this.#meshFolders = [child(child(robot, "mujoco"), "compiler")?.getAttribute("meshdir") ?? ""];
  }

  /** A link and all that hangs from it. A root called "world" is the mount itself. */
  async body(name: string, joint: Element | undefined, depth: number): Promise<string> {
    if (depth >= MAX_NESTED) throw tooDeep();
    this.reached.add(name);
    const link = this.#links.get(name);
    const joints = joint ? jointsOf(joint) : [];
    const inertial = link && inertialOf(link, this.guessed);
    const weighed = !inertial && joints.length > 0;
    const geoms = await this.#geoms(link, weighed);
    if (weighed && geoms.length > 0) this.guessed.push(name);
    const inner: string[] = [];
    for (const next of this.#joints.filter((other) => endOf(other, "parent") === name)) {
      const floats = next.getAttribute("type") === "floating";
      if (floats && joint)
        throw new FileProblem(
          `the floating joint "${nameOf(next)}" does not start at the root link`,
          "float only the robot's base.",
        );
      (floats ? this.floating : inner).push(await this.body(endOf(next, "child"), next, depth + 1));
    }
    if (name === "world" && !joint) return [...geoms, ...inner].join("");
    const mass = inertial ?? (weighed && geoms.length === 0 ? TOKEN_INERTIAL : "");
    return tag("body", { name, ...originOf(joint) }, joints, mass, geoms, inner);
  }

  async #geoms(link: Element | undefined, weighed: boolean): Promise<string[]> {
    for (const visual of children(link, "visual")) await this.#checkVisual(visual);
    const geoms: string[] = [];
    for (const collision of children(link, "collision")) {
      const shape = children(child(collision, "geometry")).at(0);
      if (!shape) continue;
      const size = shape.tagName === "mesh" ? undefined : primitiveSize(shape);
      // A shape of no size is a common way to mark a frame.
      if (size?.some((length) => length <= 0)) continue;
      const mesh = size ? undefined : await this.#mesh(shape);
      const density = weighed ? undefined : 0;
      geoms.push(
        tag("geom", {
          type: shape.tagName,
          size,
          mesh,
          ...originOf(collision),
          density,
          group: COLLISION_GROUP,
          solref: restingSoftness(0),
        }),
      );
    }
    return geoms;
  }

  async #mesh(shape: Element): Promise<string> {
    const reference = shape.getAttribute("filename") ?? "";
    const file = await this.#reading.finder.find(reference, this.#meshFolders);
    if (!file) throw missingMesh(reference);
    const uniform = /^\s*\S+\s*$/.test(shape.getAttribute("scale") ?? "");
    const { vertices, faces } = hullOf(
      file,
      uniform ? Array(3).fill(number(shape, "scale", 1)) : numbers(shape, "scale", [1, 1, 1]),
    );
    const name = `mesh${this.assets.length}`;
    this.assets.push(tag("mesh", { name, vertex: vertices, face: faces, inertia: "exact" }));
    return name;
  }

  async #checkVisual(visual: Element): Promise<void> {
    const { finder, skipped } = this.#reading;
    const reference = child(child(visual, "geometry"), "mesh")?.getAttribute("filename");
    if (!reference) return;
    if (!finder.remote && !(await finder.find(reference, this.#meshFolders))) skipped.add(`"${reference}" (not found)`);
    else if (isCollada(reference)) skipped.add(`"${reference}" (COLLADA)`);
  }
}

/** follower = offset + multiplier x leader. */
function mimicOf(joint: Element, joints: Map<string, Element>): string[] {
  const mimic = child(joint, "mimic");
  const leader = mimic?.getAttribute("joint") ?? "";
  const moves = (other: Element | undefined): boolean =>
    /^(revolute|continuous|prismatic)$/.test(other?.getAttribute("type") ?? "");
  if (!mimic || !moves(joint)) return [];
  if (!moves(joints.get(leader)) || leader === nameOf(joint)) {
    const known = [...joints].filter(([, other]) => moves(other) && other !== joint).map(([name]) => name);
    throw new FileProblem(
      `joint "${nameOf(joint)}" mimics "${leader}", which is no other moving joint`,
      suggestNames(leader, known),
    );
  }
  const polycoef = [number(mimic, "offset", 0), number(mimic, "multiplier", 1), 0, 0, 0];
  return [tag("joint", { joint1: nameOf(joint), joint2: leader, polycoef, ...RIGID })];
}

/** The root of the MJCF for the `<robot>` element of a URDF. */
export async function convertUrdf(robot: Element, reading: Reading): Promise<Element> {
  refuseXacro(robot);
  reading.urdf = robot;
  const [links, joints] = [byName(robot, "link"), byName(robot, "joint")];
  const converter = new Converter(robot, links, [...joints.values()], reading);
  const tree = await converter.body(rootOf(links, [...joints.values()]), undefined, 0);
  const stray = [...links.keys()].find((name) => !converter.reached.has(name));
  if (stray !== undefined)
    throw new FileProblem(`link "${stray}" is part of a loop of joints`, "join the links into one tree.");
  if (converter.guessed.length > 0) {
    reading.notes.push(
      `the file has no usable inertia for ${quotedList(converter.guessed, "and")}, so it is estimated`,
    );
  }
  return parseXml(
    tag(
      "mujoco",
      {},
      tag("compiler", { angle: "radian", balanceinertia: true }),
      tag("asset", {}, converter.assets),
      tag("worldbody", {}, tree, converter.floating),
      tag(
        "equality",
        {},
        [...joints.values()].flatMap((joint) => mimicOf(joint, joints)),
      ),
    ),
  );
}
