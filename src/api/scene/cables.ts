/** Adds a rod and its attachments for each cable in the robots' files. The scene as given, and so its file, has none. */
import { AlloyError, BuildError } from "../../base/errors.ts";
import { conjugate, multiply, rotate, toRotationVector } from "../../math/quat.ts";
import { add, distance, norm, type Vec3 } from "../../math/vec3.ts";
import { compileModel, type Assets } from "../../model/compile.ts";
import { mayBeCable, possibleOwners, type CableDescription } from "../../model/robot/cable.ts";
import { compose, invert, type Frame } from "../../model/robot/kinematics.ts";
import type { RobotModel } from "../../model/robot/robot.ts";
import { objectNamed, type RobotSpec, type RodSpec, type SceneSpec } from "../../model/spec/spec.ts";
import { WORLD, type Model } from "../../model/types.ts";
import { figure } from "../../routes/figure.ts";
import { withAttachment, withCollision, withFriction, withObject, withRandomize } from "./edits.ts";

/** A hold that is nearer than this to its place in metres, and to its direction in radians, is already there. */
const IN_PLACE = { distance: 1e-6, angle: 1e-2 } as const;

const ORIGIN: Frame = { pos: [0, 0, 0], quat: [0, 0, 0, 1] };

export interface ExpandedScene {
  spec: SceneSpec;
  /** More reasons for `routes()`, by object. */
  reasons: Map<string, string[]>;
}

const place = ({ pos, quat }: Frame, point: Vec3): Vec3 => add(pos, rotate(quat, point));
const sceneName = (robot: RobotModel, own: string): string => `${robot.name}_${own.replace(/[./\p{Cc}]/gu, "_")}`;

/** A body of the file, as the scene has it at the start. */
interface Holder {
  /** The body that it is or that it is fixed to, as `attach` names it, and that body's pose. */
  to: string;
  pose: Frame;
  /** The pose of the file's own frame for it. */
  frame: Frame;
}

/** Where the file's frames become the scene's. Without `link` it is the file's world body, which is the robot's mount. */
function holderOf(model: Model, robot: RobotModel, link?: string): Holder {
  const body = link && model.bodies.find(({ name }) => name === `${robot.name}/${link}`);
  if (body) return { to: body.name, pose: body, frame: body };
  const carrier = robot.carrier === WORLD ? undefined : model.bodies[robot.carrier];
  return { to: carrier?.name ?? "world", pose: carrier ?? ORIGIN, frame: robot };
}

/** `model` has the robot in its start pose. */
function addCable(scene: ExpandedScene, model: Model, robot: RobotModel, cable: CableDescription): void {
  const holders = cable.holds.map(({ link }) => holderOf(model, robot, link));
  const wanted = cable.holds.map((hold, i) => compose(holders[i].frame, hold.frame));
  const frame = wanted[cable.carrier] ?? holderOf(model, robot).frame;
  const name = sceneName(robot, cable.name);
  const { flat } = cable.options;
  const added = withObject(scene.spec, "rod", name, {
    ...cable.options,
    points: cable.points.map((point) => rotate(frame.quat, point)),
    pos: frame.pos,
    ...(flat?.normal && { flat: { ...flat, normal: rotate(frame.quat, flat.normal) } }),
  });
  const rod = { ...(added.objects.at(-1) as RodSpec), cableOf: robot.name };
  scene.spec = { ...added, objects: added.objects.with(-1, rod) };
  if (cable.slippery) scene.spec = withFriction(scene.spec, { a: name, b: name, mu: 0 });
  const reasons = [`it is ${cable.label} of robot "${robot.name}", with a segment for each link`, ...cable.notes];
  const { collide, gravity_compensation, kinematic } = scene.spec.objects[robot.object] as RobotSpec;
  const asked = Object.entries({ "collide: false": collide === false, gravity_compensation, kinematic });
  for (const [option, on] of asked) if (on) reasons.push(`its robot's ${option} does not apply to it`);
  scene.reasons.set(name, reasons);
  scene.reasons.set(robot.name, [...(scene.reasons.get(robot.name) ?? []), `${cable.label} is the rod ${name}`]);

  cable.holds.forEach((hold, i) => {
    const { label, at, joint, active, point } = hold;
    const turn = norm(toRotationVector(multiply(conjugate(frame.quat), wanted[i].quat)));
    if (active && joint === "weld" && turn > IN_PLACE.angle) {
      throw new BuildError(`${label} would turn its link by ${figure(turn)} rad from how the cable starts.`, {
        fix: "start with the two aligned.",
      });
    }
    const goal = place(wanted[i], point);
    const gap = active ? distance(goal, place(frame, point)) : 0;
    const { to, pose } = holders[i];
    const options = { rod: name, at, to, joint, active };
    const drawn = gap > IN_PLACE.distance && { offset: place(invert(pose), goal) };
    scene.spec = withAttachment(scene.spec, sceneName(robot, hold.name), { ...options, ...drawn });
    if (!drawn) return;
    const fixed = to === "world" ? ", which is the same point in every world" : "";
    reasons.push(`${label} starts ${figure(gap)} m from its place${fixed}, and draws the rod there`);
  });
}

function addCables(scene: ExpandedScene, assets: Assets): void {
  const model = compileModel(scene.spec, assets);
  for (const robot of model.robots) {
    for (const cable of robot.cables ?? []) {
      try {
        addCable(scene, model, robot, cable);
      } catch (cause) {
        if (!(cause instanceof AlloyError)) throw cause;
        throw new BuildError(`robot "${robot.name}": ${cable.label} cannot become a rod: ${cause.message}`, {
          cause,
          field: cause.field === "name" ? "name" : undefined,
          fix: `${cause.fix} Or take the cable out of the file, and build it with add_rod and attach.`,
        });
      }
    }
  }
}

/** The rods that an attachment names, each after its field. */
function rodsIn({ rod, to, to_at }: SceneSpec["attachments"][number]): [field: string, name: string][] {
  if (rod === undefined) return [];
  return to === undefined || to_at === undefined
    ? [["rod", rod]]
    : [
        ["rod", rod],
        ["to", to],
      ];
}

/**
 * The scene with the cables of the robots in `assets`. They come after the other objects, which so keep their indices.
 * Attachments and rules that name a cable are checked here, and left out while its robot is not loaded.
 */
export function withCables(given: SceneSpec, assets?: Assets): ExpandedScene {
  const isCable = (name: string): boolean => mayBeCable(given, name);
  const attachments = given.attachments.filter((attachment) => rodsIn(attachment).some(([, name]) => isCable(name)));
  const namesCable = given.collisions.some(({ a, b }) => isCable(a) || isCable(b));
  const frictions = given.frictions.filter(({ a, b }) => isCable(a) || isCable(b));
  const randomize = given.randomize.filter(({ name }) => isCable(name));
  const hasCables = [...(assets?.robots.values() ?? [])].some(({ cables }) => cables?.length);
  const scene: ExpandedScene = { spec: given, reasons: new Map() };
  if (!hasCables && attachments.length + frictions.length + randomize.length === 0 && !namesCable) return scene;
  scene.spec = {
    ...given,
    attachments: given.attachments.filter((attachment) => !attachments.includes(attachment)),
    frictions: given.frictions.filter((rule) => !frictions.includes(rule)),
    // Their order matters, so all of them are checked again.
    collisions: [],
    randomize: given.randomize.filter((rule) => !randomize.includes(rule)),
  };
  if (assets && hasCables) addCables(scene, assets);

  const isLoaded = (name: string, subject: string, field: string): boolean => {
    const waits = possibleOwners(scene.spec, name).some((robot) => !assets?.robots.has(robot));
    return !waits && Boolean(objectNamed(scene.spec, name, subject, field));
  };
  for (const attachment of attachments) {
    const { name, ...options } = attachment;
    if (rodsIn(attachment).every(([field, rod]) => isLoaded(rod, `attachment "${name}"`, field)))
      scene.spec = withAttachment(scene.spec, name, options);
  }
  for (const rule of given.collisions) {
    if ((["a", "b"] as const).every((field) => !isCable(rule[field]) || isLoaded(rule[field], "set_collision", field)))
      scene.spec = withCollision(scene.spec, rule);
  }
  for (const rule of frictions) {
    const loaded = isLoaded(rule.a, "set_friction", "a") && isLoaded(rule.b, "set_friction", "b");
    if (loaded) scene.spec = withFriction(scene.spec, rule);
  }
  for (const rule of randomize) {
    if (isLoaded(rule.name, "randomize", "name")) scene.spec = withRandomize(scene.spec, rule);
  }
  return scene;
}
