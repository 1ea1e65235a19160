/** Reads a robot's file, or takes a built-in one, and describes it as plain data. */
import type { Element } from "@xmldom/xmldom";
import { BuildError } from "../../../base/errors.ts";
import type { RobotDescription } from "../../../model/robot/robot.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import { Instance } from "../wasm/instance.ts";
import { loadMujoco, MujocoError } from "../wasm/module.ts";
import { children, descendants, remove, serialize, tag } from "../xml.ts";
import { Finder } from "./finder.ts";
import { inspectRobot } from "./inspect.ts";
import { prepareMjcf } from "./mjcf.ts";
import { FileProblem } from "./problem.ts";
import { announce, readXml, refuseArgs, startReading, type Reading } from "./reading.ts";
import type { RobotSource } from "./source.ts";
import { convertUrdf } from "./urdf.ts";
import { xarm7, XARM7_SERVOS } from "./xarm7.ts";

/** For compiling the robot alone. Without its visual geoms, the meshes that remain are those that collide. */
const ALONE = tag("compiler", { discardvisual: true }) + tag("size", { memory: "8M" });

/** The built-in arm's servos and gravity compensation, under what the user asks for. */
function withBuiltIns(robot: RobotSpec): RobotSpec {
  const { "*": all, ...named } = robot.servos ?? {};
  const servos = { ...named };
  for (const [joint, servo] of Object.entries(XARM7_SERVOS)) servos[joint] = { ...servo, ...all, ...named[joint] };
  return { ...robot, servos, gravity_compensation: robot.gravity_compensation ?? true };
}

/** The robot's MJCF, and whether its shapes may overlap as a URDF's do. */
export async function readRobot(
  robot: RobotSpec,
  contents: Uint8Array | string,
  reading: Reading,
): Promise<[Element, boolean]> {
  if (robot.model) refuseArgs(reading);
  if (robot.model) return [await xarm7(reading), true];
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

function checkMeshes(instance: Instance, { unreadable, skipped }: Reading): void {
  const colliding = instance.names("mesh");
  for (const [name, { reference, problem }] of unreadable) {
    if (colliding.includes(name)) throw problem;
    skipped.add(`"${reference}" (not found or not readable)`);
  }
}

async function describe(robot: RobotSpec, contents: Uint8Array | string, finder: Finder): Promise<RobotDescription> {
  const reading = startReading(robot, finder);
  const [root, rough] = await readRobot(robot, contents, reading);
  const alone = serialize(root).replace(/<\/mujoco>$/, `${ALONE}$&`);
  const instance = new Instance(await loadMujoco(), alone, reading.files);
  try {
    checkMeshes(instance, reading);
    announce(reading, robot.name);
    const description = inspectRobot(instance, robot, rough, reading.notes);
    if (reading.skipped.size > 0) {
      const note = `visual meshes are skipped, which does not change the physics: ${[...reading.skipped].join(", ")}`;
      console.warn(`alloy-rods: robot "${robot.name}": ${note}.`);
      description.notes.push(note);
    }
    // Nothing inside a kinematic robot may push on its joints.
    if (robot.kinematic) remove(children(root, "actuator", "tendon", "equality", "contact"));
    else if (robot.gravity_compensation)
      for (const body of descendants(root, "body")) body.setAttribute("gravcomp", "1");
    const source: RobotSource = { ...description.source, xml: serialize(root), files: reading.files };
    return { ...description, source, cables: reading.cables };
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
    // Its line numbers are those of the text after our edits.
    const message = cause.message.replace(/,? (id \d+, )?line \d+/g, "");
    throw new BuildError(`${subject}: ${message}.`, { cause, field, fix: "correct the element that MuJoCo names." });
  }
}
