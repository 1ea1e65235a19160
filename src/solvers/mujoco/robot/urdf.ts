/** Turns a URDF into MJCF. Fixed links keep their names, collision meshes become hulls, and visuals are left out. */
import type { Element } from "@xmldom/xmldom";
import { quotedList, suggestNames } from "../../../base/suggest.ts";
import { restingSoftness } from "../compose/softness.ts";
import { child, children, descendants, parseXml, tag } from "../xml.ts";
import { hullOf, isMeshFormat } from "./meshes.ts";
import { FileProblem } from "./problem.ts";
import { COLLISION_GROUP, MAX_NESTED, refuseArgs, tooDeep, type Reading } from "./reading.ts";
import { driveGrippers } from "./urdf-gripper.ts";
import { inertialOf } from "./urdf-inertia.ts";
import { equalityOf, followerRange, mimicRules, type Rule } from "./urdf-mimics.ts";
import { jointsOf, nameOf, originOf, ownerOf, primitiveSize, Remarks, scaleOf } from "./urdf-parts.ts";
import { reviewUrdf } from "./urdf-review.ts";

/** What a moving link weighs when the file gives it no mass and no shape. */
const TOKEN_INERTIAL = tag("inertial", { pos: [0, 0, 0], mass: 1e-3, diaginertia: [1e-6, 1e-6, 1e-6] });

export const endOf = (joint: Element, end: "parent" | "child"): string => child(joint, end)?.getAttribute("link") ?? "";

function isXacro(robot: Element): boolean {
  if (descendants(robot, "*").some((element) => element.tagName.startsWith("xacro:"))) return true;
  if (children(robot, "macro", "property", "include").length > 0) return true;
  const parts = children(robot, "link", "joint").flatMap((part) => [part, ...descendants(part, "*")]);
  return parts.some(({ attributes }) => Array.from(attributes).some(({ value }) => /\$\{|\$\((?!find)/.test(value)));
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
  readonly remarks = new Remarks();
  /** By follower. */
  readonly rules: Map<Element, Rule>;
  readonly #links: Map<string, Element>;
  readonly #joints: Element[];
  readonly #reading: Reading;
  readonly #meshFolders: string[];

  constructor(robot: Element, links: Map<string, Element>, joints: Map<string, Element>, reading: Reading) {
    this.#links = links;
    this.#joints = [...joints.values()];
    this.rules = mimicRules(joints, this.remarks);
    this.#reading = reading;
    this.#meshFolders = [child(child(robot, "mujoco"), "compiler")?.getAttribute("meshdir") ?? ""];
  }

  /** A link and all that hangs from it. A root called "world" is the mount itself. */
  async body(name: string, joint: Element | undefined, depth: number): Promise<string> {
    if (depth >= MAX_NESTED) throw tooDeep();
    this.reached.add(name);
    const link = this.#links.get(name);
    const rule = joint && this.rules.get(joint);
    const joints = joint ? jointsOf(joint, this.remarks, rule && (() => followerRange(joint, rule, this.remarks))) : [];
    const inertial = link && inertialOf(link, this.guessed, this.remarks);
    const weighed = !inertial && joints.length > 0;
    const geoms = await this.#geoms(link, weighed);
    if (weighed && geoms.length > 0) this.guessed.push(name);
    else if (weighed) this.remarks.add("a moving link with no inertia and no shape is given 1 g", `link "${name}"`);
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
      if (size?.some((length) => length <= 0)) {
        this.remarks.add("a collision shape of no size is left out", ownerOf(shape));
        continue;
      }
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
    const { finder } = this.#reading;
    const file = await finder.need("the collision mesh", reference, this.#meshFolders);
    const { vertices, faces } = await hullOf(file, finder, scaleOf(shape));
    this.remarks.add("each collision mesh collides as its convex hull");
    const name = `mesh${this.assets.length}`;
    this.assets.push(tag("mesh", { name, vertex: vertices, face: faces, inertia: "exact" }));
    return name;
  }

  async #checkVisual(visual: Element): Promise<void> {
    const { finder, skipped } = this.#reading;
    const reference = child(child(visual, "geometry"), "mesh")?.getAttribute("filename");
    if (!reference) return;
    if (!finder.remote && !(await finder.find(reference, this.#meshFolders))) skipped.add(`"${reference}" (not found)`);
    else if (!isMeshFormat(reference)) skipped.add(`"${reference}" (not STL, OBJ, DAE or glTF)`);
  }
}

/** The root of the MJCF for the `<robot>` element of a URDF or a xacro file. */
export async function convertUrdf(file: Element, reading: Reading): Promise<Element> {
  const robot = isXacro(file) ? await (await import("./xacro/expand.ts")).expandXacro(file, reading) : file;
  if (robot === file) refuseArgs(reading);
  reading.urdf = robot;
  reviewUrdf(robot, reading);
  try {
    return await convert(robot, reading);
  } catch (error) {
    // A misspelt element is often why something is missing.
    if (!(error instanceof FileProblem) || reading.warnings.size === 0) throw error;
    throw new FileProblem(`${error.message}; also, ${[...reading.warnings].slice(0, 3).join("; ")}`, error.fix);
  }
}

async function convert(robot: Element, reading: Reading): Promise<Element> {
  const [links, joints] = [byName(robot, "link"), byName(robot, "joint")];
  const converter = new Converter(robot, links, joints, reading);
  const tree = await converter.body(rootOf(links, [...joints.values()]), undefined, 0);
  const stray = [...links.keys()].find((name) => !converter.reached.has(name));
  if (stray !== undefined)
    throw new FileProblem(`link "${stray}" is part of a loop of joints`, "join the links into one tree.");
  if (converter.guessed.length > 0) {
    reading.notes.push(
      `the file has no usable inertia for ${quotedList(converter.guessed, "and")}, so it is estimated`,
    );
  }
  reading.notes.push(...converter.remarks.sentences());
  const mjcf = parseXml(
    tag(
      "mujoco",
      {},
      tag("compiler", { angle: "radian" }),
      tag("asset", {}, converter.assets),
      tag("worldbody", {}, tree, converter.floating),
      tag(
        "equality",
        {},
        Array.from(converter.rules, ([joint, rule]) => equalityOf(joint, rule)),
      ),
    ),
  );
  driveGrippers(mjcf, reading.notes);
  return mjcf;
}
