/** What a robot looks like. Stepping needs none of this, so its files are read again only when somebody draws it. */
import type { Element } from "@xmldom/xmldom";
import { fromWxyz } from "../../../math/quat.ts";
import { vec3At, type Vec3 } from "../../../math/vec3.ts";
import { meshSolid, primitiveSolid, type ShapeGeometry, type Solid } from "../../../model/shape/geometry.ts";
import { placed } from "../../../model/shape/mesh-parts.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import { GeomType } from "../wasm/enums.ts";
import { Instance } from "../wasm/instance.ts";
import { loadMujoco, MujocoError } from "../wasm/module.ts";
import { child, children, serialize, tag } from "../xml.ts";
import { readRobot } from "./describe.ts";
import { Finder } from "./finder.ts";
import { isMeshFormat, partsOf } from "./meshes.ts";
import { COLLISION_GROUP, startReading, type Reading } from "./reading.ts";
import { colorsOf, nameOf, numbers, originOf, primitiveSize, scaleOf } from "./urdf-parts.ts";

type Primitive = Parameters<typeof primitiveSolid>[0];

const PRIMITIVES: Record<number, Primitive | undefined> = {
  [GeomType.PLANE]: "plane",
  [GeomType.SPHERE]: "sphere",
  [GeomType.CAPSULE]: "capsule",
  [GeomType.ELLIPSOID]: "ellipsoid",
  [GeomType.CYLINDER]: "cylinder",
  [GeomType.BOX]: "box",
};
/** Each channel of the colour that MuJoCo gives a geom whose file names none. */
const UNCOLOURED = 0.5;

/** A mesh gives a solid for each of its colours. One that was missing or of another format has had its warning. */
async function visualSolids(shape: Element, urdf: Element, finder: Finder): Promise<(Solid & { color?: Vec3 })[]> {
  if (shape.tagName !== "mesh") return [primitiveSolid(shape.tagName as Primitive, primitiveSize(shape))];
  const folder = child(child(urdf, "mujoco"), "compiler")?.getAttribute("meshdir") ?? "";
  const file = await finder.find(shape.getAttribute("filename") ?? "", [folder]);
  if (!file || !isMeshFormat(file.location)) return [];
  const scale = scaleOf(shape);
  return (await partsOf(file, finder))
    .flatMap((part) => placed(part.vertices, [part], (point) => vec3At(point.map((value, i) => value * scale[i]))))
    .filter(({ faces }) => faces.length > 0)
    .map(({ vertices, faces, color }) => ({ ...meshSolid(vertices, faces), ...(color && { color }) }));
}

/** A URDF's `<visual>` elements. One that cannot be read is left out with a warning, as it changes no physics. */
async function urdfVisuals(urdf: Element, finder: Finder, robot: string): Promise<ShapeGeometry[]> {
  const palette = colorsOf(urdf);
  async function shapeOf(link: Element, visual: Element): Promise<ShapeGeometry[]> {
    const shape = children(child(visual, "geometry")).at(0);
    const solids = shape ? await visualSolids(shape, urdf, finder) : [];
    const material = child(visual, "material");
    const paint = child(material, "color") ?? (material && palette.get(nameOf(material)));
    const color = paint && vec3At(numbers(paint, "rgba", 4));
    const { pos, quat } = originOf(visual);
    // As in RViz, a mesh's own colours come before the URDF's.
    return solids.map((solid) => ({
      body: nameOf(link),
      ...(color && { color }),
      ...solid,
      pos,
      quat_xyzw: fromWxyz(quat),
    }));
  }
  const shapes: ShapeGeometry[] = [];
  for (const link of children(urdf, "link")) {
    for (const visual of children(link, "visual")) {
      try {
        shapes.push(...(await shapeOf(link, visual)));
      } catch (error) {
        console.warn(
          `alloy-rods: robot "${robot}": a visual of link "${nameOf(link)}" is not drawn: ${(error as Error).message}`,
        );
      }
    }
  }
  return shapes;
}

function geomSolid({ m, arrays }: Instance, geom: number): Solid | undefined {
  const primitive = PRIMITIVES[arrays.geom_type[geom]];
  if (primitive) return primitiveSolid(primitive, vec3At(arrays.geom_size, 3 * geom));
  if (arrays.geom_type[geom] !== GeomType.MESH) return undefined;
  const mesh = arrays.geom_dataid[geom];
  const rows = (values: Float32Array, first: Int32Array, count: Int32Array): Float32Array =>
    values.subarray(3 * first[mesh], 3 * (first[mesh] + count[mesh]));
  return meshSolid(
    rows(m.mesh_vert, m.mesh_vertadr, m.mesh_vertnum),
    rows(m.mesh_face, m.mesh_faceadr, m.mesh_facenum),
  );
}

/** The geoms that MuJoCo's own viewer shows, and the collision geoms of a link that has nothing else to show. */
function geomShapes(instance: Instance, visuals: ShapeGeometry[]): ShapeGeometry[] {
  const { m, arrays } = instance;
  const bodies = instance.names("body");
  const geoms = Array.from(arrays.geom_bodyid, (body, geom) => {
    const own: Float32Array = m.geom_rgba.subarray(4 * geom, 4 * geom + 4);
    const coloured = own.some((value, i) => value !== (i < 3 ? UNCOLOURED : 1));
    const material: number = m.geom_matid[geom];
    const rgba = coloured ? own : material < 0 ? undefined : m.mat_rgba.subarray(4 * material, 4 * material + 4);
    return { geom, body: bodies[body], rgba, shown: m.geom_group[geom] < COLLISION_GROUP };
  }).filter(({ rgba }) => rgba?.[3] !== 0);
  const dressed = new Set([...visuals, ...geoms.filter(({ shown }) => shown)].map(({ body }) => body));
  return geoms.flatMap(({ geom, body, rgba, shown }) => {
    const solid = (shown || !dressed.has(body)) && geomSolid(instance, geom);
    if (!solid) return [];
    const color: Vec3 | undefined = rgba && vec3At(rgba);
    const [pos, quat_xyzw] = [vec3At(arrays.geom_pos, 3 * geom), fromWxyz(arrays.geom_quat.subarray(4 * geom))];
    return [{ body, ...solid, pos, quat_xyzw, ...(color && { color }) }];
  });
}

async function compileAlone(root: Element, reading: Reading, discardvisual = false): Promise<Instance> {
  const settings = tag("compiler", { discardvisual }) + tag("size", { memory: "8M" });
  try {
    return new Instance(await loadMujoco(), serialize(root).replace(/<\/mujoco>$/, `${settings}$&`), reading.files);
  } catch (error) {
    // The robot has been compiled without its visual geoms, so a failure is one of theirs.
    if (discardvisual || !(error instanceof MujocoError)) throw error;
    return compileAlone(root, reading, true);
  }
}

/** The shapes of a robot that has been loaded. Each `body` is a link's own name, or "world" for the robot's mount. */
export async function robotShapes(robot: RobotSpec, base?: string): Promise<ShapeGeometry[]> {
  const finder = new Finder(robot, base);
  const reading = { ...startReading(robot, finder), drawing: true };
  const file = robot.path === undefined ? undefined : await finder.open(robot.path);
  const [root] = await readRobot(robot, file?.bytes ?? robot.mjcf ?? robot.urdf ?? "", reading);
  const visuals = reading.urdf ? await urdfVisuals(reading.urdf, finder, robot.name) : [];
  const instance = await compileAlone(root, reading);
  try {
    return [...visuals, ...geomShapes(instance, visuals)];
  } finally {
    instance.close();
  }
}
