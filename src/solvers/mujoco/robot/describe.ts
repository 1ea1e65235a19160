/** Reads a robot's file, or takes a built-in one, and describes it as plain data. */
import type { Element } from "@xmldom/xmldom";
import { BuildError } from "../../../base/errors.ts";
import { shortList } from "../../../base/suggest.ts";
import type { RobotDescription } from "../../../model/robot/robot.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import type { Instance } from "../wasm/instance.ts";
import { MujocoError } from "../wasm/module.ts";
import { append, children, descendants, remove, sectionItems, serialize, tag } from "../xml.ts";
import { compileAlone } from "./alone.ts";
import { Finder } from "./finder.ts";
import { inspectRobot } from "./inspect.ts";
import { prepareMjcf } from "./mjcf.ts";
import { parallelGripper } from "./parallel-gripper.ts";
import { FileProblem } from "./problem.ts";
import { announce, readXml, refuseArgs, startReading, type Reading } from "./reading.ts";
import { reviewMjcf } from "./review.ts";
import { STAND_IN, WORLD_BODY, type RobotSource } from "./source.ts";
import { convertUrdf } from "./urdf.ts";
import { xarm7, XARM7_SERVOS } from "./xarm7.ts";

/** A built-in robot's gravity compensation, and the arm's servos, under what the user asks for. */
function withBuiltIns(robot: RobotSpec): RobotSpec {
  const compensated = { ...robot, gravity_compensation: robot.gravity_compensation ?? true };
  if (robot.model !== "xarm7") return compensated;
  const { "*": all, ...named } = robot.servos || {};
  const servos = { ...named };
  for (const [joint, servo] of Object.entries(XARM7_SERVOS)) servos[joint] = { ...servo, ...all, ...named[joint] };
  return { ...compensated, servos };
}

/** The robot's MJCF, and whether its shapes may overlap as a URDF's do. */
export async function readRobot(
  robot: RobotSpec,
  contents: Uint8Array | string,
  reading: Reading,
): Promise<[Element, boolean]> {
  if (robot.model) refuseArgs(reading);
  if (robot.model) return [robot.model === "xarm7" ? await xarm7(reading) : parallelGripper(), true];
  const root = readXml(contents, "it");
  if (root.tagName === "robot") return [await convertUrdf(root, reading), true];
  if (root.tagName !== "mujoco") {
    throw new FileProblem(
      `its root element is <${root.tagName}>`,
      "give an MJCF file, which starts with <mujoco>, or a URDF, which starts with <robot>.",
    );
  }
  refuseArgs(reading);
  await prepareMjcf(root, reading);
  return [root, false];
}

function checkMeshes(instance: Instance, root: Element, { unreadable, skipped, warnings }: Reading): void {
  const colliding = instance.names("mesh");
  for (const [name, { reference, problem }] of unreadable) {
    if (colliding.includes(name)) throw problem;
    const weighed = descendants(root, "geom")
      .filter((geom) => geom.getAttribute("mesh") === name)
      .map(({ parentNode }) => parentNode as Element)
      .filter((body) => body.tagName === "body" && children(body, "inertial").length === 0);
    if (weighed.length === 0) skipped.add(`"${reference}" (not found or not readable)`);
    else {
      const links = shortList(weighed.map((body) => body.getAttribute("name") ?? ""));
      warnings.add(
        `the visual mesh "${reference}" is skipped (not found or not readable), and with it any mass that it gives ${links}`,
      );
    }
  }
}

/** MuJoCo's line numbers are those of the text after our edits. */
const withoutLines = ({ message }: MujocoError): string => message.replace(/,? (id \d+, )?line \d+/g, "");

/** A robot does not need its keyframes or its sensors to move, so it loads without those that MuJoCo rejects. */
async function compileLeniently(root: Element, reading: Reading): Promise<Instance> {
  let rejection: MujocoError | undefined;
  for (const sections of [[], ["keyframe"], ["sensor"], ["keyframe", "sensor"]]) {
    if (sections.some((name) => children(root, name).length === 0)) continue;
    const trial = sections.length > 0 ? (root.cloneNode(true) as Element) : root;
    for (const name of sections) remove(children(trial, name));
    try {
      const instance = await compileAlone(trial, reading.files, true);
      for (const name of sections) remove(children(root, name));
      const which = sections.map((name) => `<${name}>`).join(" and ");
      if (rejection) reading.warnings.add(`its ${which} is left out, because MuJoCo says: ${withoutLines(rejection)}`);
      return instance;
    } catch (error) {
      if (!(error instanceof MujocoError)) throw error;
      rejection ??= error;
    }
  }
  throw rejection;
}

/** A kinematic robot loses its actuators and tendons, and so their sensors. */
function dropDriveSensors(root: Element, notes: string[]): void {
  const sensors = sectionItems(root, "sensor").filter((sensor) =>
    ["actuator", "tendon"].some((kind) => sensor.hasAttribute(kind) || sensor.getAttribute("objtype") === kind),
  );
  const names = shortList(sensors.map((sensor) => sensor.getAttribute("name") ?? ""));
  if (names) notes.push(`a kinematic robot has no actuators or tendons, so the sensor ${names} is left out`);
  remove(sensors);
}

/**
 * Makes what the file says of the world hold for its mount. Gives the pairs that it excludes with the world's geoms.
 * Where the mount is no body, those geoms get one, so that they move with it.
 */
function mountWorld(root: Element, inWorld: boolean): [string, string][] {
  const excluded = sectionItems(root, "contact").filter(
    (rule) => rule.tagName === "exclude" && ["body1", "body2"].some((name) => rule.getAttribute(name) === WORLD_BODY),
  );
  const geoms = inWorld ? sectionItems(root, "worldbody").filter(({ tagName }) => tagName === "geom") : [];
  remove([...excluded, ...geoms]);
  let needed = geoms.length > 0;
  for (const element of [...sectionItems(root, "equality"), ...sectionItems(root, "sensor")]) {
    const implied = ["connect", "weld"].includes(element.tagName) && element.hasAttribute("body1");
    if (implied && !element.getAttribute("body2")) element.setAttribute("body2", WORLD_BODY);
    const ofBodies = ["obj", "ref"].filter((end) => element.getAttribute(`${end}type`)?.endsWith("body"));
    for (const name of ["body", "body1", "body2", ...ofBodies.map((end) => `${end}name`)]) {
      if (element.getAttribute(name) !== WORLD_BODY) continue;
      element.setAttribute(name, STAND_IN);
      needed = true;
    }
  }
  if (needed) append(root, tag("worldbody", {}, tag("body", { name: STAND_IN }, geoms.map(serialize))));
  const pairs = excluded.map((rule) => ["body1", "body2"].map((name) => rule.getAttribute(name) ?? ""));
  return pairs.flatMap((pair): [string, string][] => {
    const link = pair.find((name) => name !== WORLD_BODY) ?? WORLD_BODY;
    return (geoms.length > 0 ? [WORLD_BODY, STAND_IN] : [WORLD_BODY]).map((holder) => [holder, link]);
  });
}

async function describe(robot: RobotSpec, contents: Uint8Array | string, finder: Finder): Promise<RobotDescription> {
  const reading = startReading(robot, finder);
  const [root, rough] = await readRobot(robot, contents, reading);
  if (robot.kinematic) dropDriveSensors(root, reading.notes);
  const instance = await compileLeniently(root, reading);
  try {
    checkMeshes(instance, root, reading);
    announce(reading, robot.name);
    const description = inspectRobot(instance, robot, rough, reading.notes);
    if (!rough && robot.collide !== false) description.notes.push(...reviewMjcf(instance));
    if (reading.skipped.size > 0) {
      const note = `visual meshes are skipped, which does not change the physics: ${[...reading.skipped].join(", ")}`;
      console.warn(`alloy-rods: robot "${robot.name}": ${note}.`);
      description.notes.push(note);
    }
    remove(children(root, "keyframe"));
    // Nothing inside a kinematic robot may push on its joints.
    if (robot.kinematic) remove(children(root, "actuator", "tendon", "equality", "contact"));
    else if (robot.gravity_compensation)
      for (const body of descendants(root, "body")) body.setAttribute("gravcomp", "1");
    description.source.excludes.push(...mountWorld(root, description.source.inWorld));
    const source: RobotSource = { ...description.source, xml: serialize(root), files: reading.files };
    return { ...description, source, cables: reading.cables, impratio: reading.impratio };
  } finally {
    instance.close();
  }
}

/** Relative paths start at `base`. A bad file is a `BuildError` that names it and the cause. */
export async function describeRobot(name: string, options: RobotSpec, base?: string): Promise<RobotDescription> {
  const robot = { ...(options.model ? withBuiltIns(options) : options), name };
  const field = (["path", "mjcf", "urdf"] as const).find((key) => robot[key] !== undefined) ?? "model";
  const finder = new Finder(robot, base);
  let subject = `robot "${name}"`;
  try {
    const file = robot.path === undefined ? undefined : await finder.open(robot.path);
    subject += `: cannot load ${file?.location ?? (robot.model ? "the built-in model" : `the ${field} text`)}`;
    return await describe(robot, file?.bytes ?? robot.mjcf ?? robot.urdf ?? "", finder);
  } catch (cause) {
    if (cause instanceof FileProblem || cause instanceof BuildError) {
      throw new BuildError(`${subject}: ${cause.message.replace(/\.$/, "")}.`, { cause, field, fix: cause.fix });
    }
    if (!(cause instanceof MujocoError)) throw cause;
    throw new BuildError(`${subject}: ${withoutLines(cause)}.`, {
      cause,
      field,
      fix: "correct the element that MuJoCo names.",
    });
  }
}
