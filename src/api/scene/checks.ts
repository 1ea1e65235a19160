/** What a schema cannot see: options that exclude each other, names of other objects, and degenerate geometry. */
import { FeatureUnavailableError, SceneError, UnknownNameError } from "../../base/errors.ts";
import { nearNames, suggestNames } from "../../base/suggest.ts";
import { show } from "../../base/validate.ts";
import { distance, type Vec3 } from "../../math/vec3.ts";
import { compileRod } from "../../model/rod/rod.ts";
import { firstTetrahedron } from "../../model/shape/tetrahedron.ts";
import { materialOf } from "../../model/spec/materials.ts";
import { findObject } from "../../model/spec/roster.ts";
import {
  carrierOf,
  isConcave,
  isHollow,
  isRigid,
  isShape,
  labelOf,
  objectNamed,
  ownerName,
} from "../../model/spec/spec.ts";
import type {
  HollowSpec,
  MeshSpec,
  ObjectSpec,
  RobotSpec,
  RodSpec,
  SceneSpec,
  ShapeSpec,
} from "../../model/spec/spec.ts";

type Key<Spec> = Spec extends unknown ? keyof Spec & string : never;

/** `false` asks for nothing, so it conflicts with nothing. */
function givenAmong<Spec extends ObjectSpec>(object: Spec, keys: Key<Spec>[]): string[] {
  return keys.filter((key) => ![undefined, false].includes(object[key as keyof Spec] as undefined));
}

function atMostOne<Spec extends ObjectSpec>(object: Spec, keys: Key<Spec>[], advice = "give only one of them"): void {
  const [first, second] = givenAmong(object, keys);
  if (second === undefined) return;
  throw new SceneError(`${labelOf(object)}: ${first} and ${second} cannot both be given.`, {
    field: second,
    fix: `${advice}.`,
  });
}

function exactlyOne<Spec extends ObjectSpec>(object: Spec, keys: Key<Spec>[], example: string): void {
  atMostOne(object, keys);
  if (givenAmong(object, keys).length > 0) return;
  throw new SceneError(`${labelOf(object)}: ${keys.slice(0, -1).join(", ")} or ${keys.at(-1)} is missing.`, {
    field: keys[0],
    fix: `give one of them, for example ${example}.`,
  });
}

/** Refuses a name that is not a shape or a link. Whether a robot has the link shows only once its file is read. */
export function checkBody(spec: SceneSpec, body: string, subject: string, field: string): void {
  const robot = findObject(spec, ownerName(body)) ? undefined : spec.objects.find(({ add }) => add === "robot");
  const shapes = robot ? spec.objects.filter(isShape).map(({ name }) => name) : [];
  if (robot && nearNames(body, shapes).length === 0) {
    const part = body.startsWith(`${robot.name}.`) ? body.slice(robot.name.length + 1) : body.replace(/.*\//, "");
    throw new UnknownNameError(`${subject}: ${field} is "${body}", but the scene has nothing of that name.`, {
      field,
      fix: `${suggestNames(body, shapes, "add it first.")} A robot's link or site has its robot's name before it, as "${robot.name}/${part}".`,
    });
  }
  const owner = objectNamed(spec, ownerName(body), subject, field);
  if (owner.add === "rod") {
    throw new FeatureUnavailableError(`${subject}: ${field} is "${body}", but nothing can be fixed to a rod.`, {
      field,
      fix: "leave parent out, and attach the rod to the free shape.",
    });
  }
  if (owner.add === "robot" ? body.length <= owner.name.length + 1 : body !== owner.name) {
    throw new SceneError(`${subject}: ${field} must name a shape or a robot's link, got "${body}".`, {
      field,
      fix: owner.add === "robot" ? `name a link, as "${owner.name}/<link>".` : `use "${owner.name}".`,
    });
  }
}

function checkPolyline(rod: ObjectSpec, points: Vec3[], field: string): void {
  const repeat = points.findIndex((point, i) => i > 0 && distance(point, points[i - 1]) < 1e-12);
  if (repeat > 0) {
    throw new SceneError(`${labelOf(rod)}: ${field}[${repeat}] repeats the point before it, ${show(points[repeat])}.`, {
      field,
      fix: "remove the repeated point.",
    });
  }
}

function checkRod(spec: SceneSpec, rod: RodSpec): void {
  exactlyOne(rod, ["length", "points"], "length: 0.4");
  atMostOne(rod, ["points", "direction"], "leave direction out: the points say which way the rod runs");
  atMostOne(rod, ["closed", "tip"], "leave tip out: a ring has no end");
  if (rod.bend_damping !== undefined && rod.stretch_damping !== undefined) {
    atMostOne(rod, ["bend_damping", "damping_ratio"], "give damping_ratio, or bend_damping and stretch_damping");
  }
  atMostOne(rod, ["closed", "clamp"], "leave clamp out: a ring has no end, so hold it with attach");
  if (rod.points) checkPolyline(rod, rod.points, "points");
  if (Array.isArray(rod.rest)) checkPolyline(rod, rod.rest, "rest");
  // Laying the rod out refuses an unknown material, an empty section, and folds in its built or rest shape.
  compileRod(spec, rod, 0);
}

function checkMesh(mesh: MeshSpec): void {
  exactlyOne(mesh, ["path", "vertices"], 'path: "hook.stl"');
  atMostOne(mesh, ["path", "faces"], "leave faces out: the file has its own");
  if (isConcave(mesh) && mesh.vertices && !mesh.faces?.length) {
    throw new SceneError(
      `${labelOf(mesh)}: collision is "${mesh.collision}", but points without faces have no surface.`,
      {
        field: "faces",
        fix: "give faces, or leave collision out for their convex hull.",
      },
    );
  }
  if (!isConcave(mesh) && mesh.vertices && !firstTetrahedron(mesh.vertices)) {
    throw new SceneError(`${labelOf(mesh)}: vertices lie in one plane, so the mesh has no volume.`, {
      field: "vertices",
      fix: 'give it a thickness, use add_box for a plate, or give collision: "mesh" for a sheet.',
    });
  }
  const count = mesh.vertices?.length ?? 0;
  const stray = mesh.faces?.findIndex((face) => face.some((index) => index >= count)) ?? -1;
  if (stray >= 0) {
    const problem = `faces[${stray}] is ${show(mesh.faces?.[stray])}, but there are only ${count} vertices`;
    throw new SceneError(`${labelOf(mesh)}: ${problem}.`, { field: "faces", fix: "count the vertices from 0." });
  }
}

function checkHollow(shape: HollowSpec): void {
  const refuse = (field: string, problem: string, fix: string): never => {
    throw new SceneError(`${labelOf(shape)}: ${field} ${problem}.`, { field, fix });
  };
  if (shape.add === "tube") checkPolyline(shape, shape.points, "points");
  if (shape.add === "torus" && shape.thickness >= 2 * shape.radius)
    refuse(
      "thickness",
      `must be under twice the radius, got ${shape.thickness}`,
      "give a thinner section, or there is no hole.",
    );
  if (shape.add !== "block_with_hole") return;
  if (shape.hole.some((side, k) => side >= shape.size[k]))
    refuse(
      "hole",
      `must be narrower than the block, got ${show(shape.hole)}`,
      "give a smaller hole, or a larger size.",
    );
  if (shape.depth >= shape.size[2])
    refuse(
      "depth",
      `must be under the block's height, got ${shape.depth}`,
      "give a lesser depth: the hole is blind. For a through hole use add_tube, or a mesh.",
    );
}

function checkShape(spec: SceneSpec, shape: ShapeSpec): void {
  if (shape.add === "box") exactlyOne(shape, ["size", "half_extents"], "size: [0.1, 0.1, 0.02]");
  if (shape.add === "mesh") checkMesh(shape);
  if (isHollow(shape)) checkHollow(shape);
  atMostOne(shape, ["mass", "density"]);
  atMostOne(
    shape,
    ["parent", "static", "kinematic"],
    "give only one of them; a shape with a parent moves as that does",
  );
  checkParent(spec, shape, "give static: true instead");
}

function checkParent(spec: SceneSpec, object: ShapeSpec | RobotSpec, toFixIt: string): void {
  if (object.parent === "world") {
    throw new SceneError(`${labelOf(object)}: parent must name a shape or a robot's link, got "world".`, {
      field: "parent",
      fix: `to fix it to the world, ${toFixIt}.`,
    });
  }
  if (object.parent !== undefined) checkBody(spec, object.parent, labelOf(object), "parent");
}

function checkRobot(spec: SceneSpec, robot: RobotSpec): void {
  checkParent(spec, robot, "leave parent out");
  const carrier = robot.parent === undefined ? undefined : carrierOf(spec, robot.parent);
  if (robot.kinematic && carrier && isRigid(carrier) && !(carrier.add === "robot" && carrier.kinematic)) {
    throw new SceneError(
      `${labelOf(robot)}: a kinematic robot cannot ride on ${labelOf(carrier)}, which forces move.`,
      {
        field: "kinematic",
        fix: `leave kinematic out, or make "${carrier.name}" kinematic too.`,
      },
    );
  }
  if (robot.servos === false && (robot.kinematic || robot.model === "xarm7")) {
    const why = robot.kinematic ? "a kinematic robot has no actuators" : "the built-in robot has only its servos";
    throw new SceneError(`${labelOf(robot)}: servos is false, but ${why}.`, {
      field: "servos",
      fix: `leave servos out${robot.kinematic ? "" : ', and drive it with targets of kind: "torque"'}.`,
    });
  }
  exactlyOne(robot, ["path", "mjcf", "urdf", "model"], 'path: "arm.urdf"');
  for (const field of ["mjcf", "urdf"] as const) {
    if (robot[field]?.includes("<") === false) {
      throw new SceneError(`${labelOf(robot)}: ${field} must be XML text, got ${show(robot[field])}.`, {
        field,
        fix: "to load a file, give its name as path.",
      });
    }
  }
}

/** Checks an object that is about to join `spec`. */
export function checkObject(spec: SceneSpec, object: ObjectSpec): void {
  if (object.add === "rod") return checkRod(spec, object);
  if (object.add !== "robot") materialOf(spec, object);
  if (object.add === "ground") return;
  atMostOne(object, ["quat_xyzw", "quat_wxyz", "rpy"]);
  if (object.add === "robot") checkRobot(spec, object);
  else checkShape(spec, object);
}
