/** The schemas of the building options. A description is both an error's fix and the JSON Schema's help text. */
import * as z from "zod";
import { fromBase64, toBase64 } from "../../base/base64.ts";
import { PARAM_FIELDS } from "../../model/randomize.ts";
import { MAX_ARGUMENT, MAX_SEGMENTS, MAX_WORLDS, MAX_TUBE_POINTS } from "../../model/spec/limits.ts";

/** Sizes stay in a range whose fourth powers and ratios neither overflow nor vanish. */
const size = z.number().positive().min(1e-9).max(1e9);
const positive = z.number().positive().min(1e-30).max(1e30);
const nonNegative = z.number().min(0).max(1e30);
const coordinate = z.number().min(-1e9).max(1e9);
const list = (item: z.ZodNumber, count: number): z.ZodArray<z.ZodNumber> => z.array(item).length(count);
const isNotZero = (values: number[]): boolean => values.some((value) => Math.abs(value) > 1e-100);
const vector = list(coordinate, 3);
const quaternion = list(coordinate, 4).refine(isNotZero, "a quaternion that is not zero");

/** Groups a flat list of numbers in threes. */
function inThrees(value: unknown): unknown {
  if (!Array.isArray(value) || value.length % 3 !== 0 || !value.every((item) => typeof item === "number")) return value;
  return Array.from({ length: value.length / 3 }, (_, i) => value.slice(3 * i, 3 * i + 3));
}
const polyline = z.preprocess(inThrees, z.array(vector).min(2));

const rows = z.array(vector).min(1).max(MAX_WORLDS);
const pos = z
  .union([vector, rows])
  .describe("a position in metres, for example [0, 0, 0.5], or one for each world")
  .optional();
export const startRows = z.object({
  pos: z.preprocess(inThrees, rows).describe("an [x, y, z] in metres for each world"),
});
const radius = size.describe("the radius in metres, for example 0.003");
const material = z.string().describe('a material\'s name, for example "nylon_pa6"').optional();
const mass = positive.describe("the mass in kg, for example 0.05").optional();
const density = positive.describe("the density in kg/m³, for example 1200").optional();
const mu = z.number().min(0).max(1000).describe("a friction coefficient, for example 0.4");
const friction = mu.optional();
const toggle = (meaning: string): z.ZodOptional<z.ZodBoolean> =>
  z.boolean().describe(`true or false: ${meaning}`).optional();

export const sceneOptions = z.strictObject({
  worlds: z.int().min(1).max(MAX_WORLDS).describe("the number of worlds, for example 64").optional(),
  dt: size.describe("the control period in seconds, for example 0.01").optional(),
  gravity: vector.describe("the gravity in m/s², for example [0, 0, -9.81]").optional(),
  physics_step: z
    .union([size, z.literal("auto")])
    .describe('"auto", or a step in seconds that divides dt')
    .optional(),
  fluid: z
    .strictObject({
      density: z
        .number()
        .min(1e-6)
        .max(1e5)
        .describe("the density in kg/m³, for example 1.2 for air or 1000 for water"),
      velocity: list(z.number().min(-1000).max(1000), 3).describe("the flow in m/s, for example [5, 0, 0]").optional(),
    })
    .describe("a wind or a current, for example { density: 1.2, velocity: [5, 0, 0] }")
    .optional(),
});

const EI = nonNegative.describe("the bending stiffness in N m², for example 5e-4, or 0 for a chain").optional();
const GJ = nonNegative.describe("the twisting stiffness in N m², for example 4e-4, or 0 for a swivel").optional();
const EA = positive.describe("the stretching stiffness in N, for example 6000").optional();
const fraction = z.number().min(0).max(1);
const section = z.strictObject({
  from: fraction.describe("where it starts as a share of the arc length, for example 0.5").optional(),
  to: fraction.describe("where it ends as a share of the arc length, for example 1").optional(),
  radius: radius.optional(),
  material,
  mass_per_length: positive.describe("the mass in kg/m, for example 0.05").optional(),
  EI,
  GJ,
  EA,
});

const rod = z.strictObject({
  radius,
  length: size.describe("the length in metres, for example 0.4").optional(),
  direction: vector
    .refine(isNotZero, "a vector that is not zero")
    .describe("the way the rod runs, for example [0, 0, -1]")
    .optional(),
  points: polyline.describe("two or more points in metres, for example [[0, 0, 0], [0.4, 0, 0]]").optional(),
  pos,
  material,
  mass,
  friction,
  segments: z
    .union([z.int().min(3).max(MAX_SEGMENTS), z.array(size).min(3).max(MAX_SEGMENTS)])
    .describe(`a count from 3 to ${MAX_SEGMENTS}, for example 20, or a list of relative lengths`)
    .optional(),
  clamp: z.enum(["start", "end", "both"]).describe('the end to hold, for example "start", or leave it out').optional(),
  route: z
    .enum(["chain", "rod_vbd", "coupled"])
    .describe("a route, or leave it out for the router's choice")
    .optional(),
  EI,
  GJ,
  EA,
  damping_ratio: nonNegative.describe("a damping ratio, for example 0.02; 1 is critical").optional(),
  bend_damping: nonNegative.describe("the damping of bend and twist in N m² s, for example 3e-6").optional(),
  stretch_damping: nonNegative.describe("the damping of stretch in N s, for example 0.015").optional(),
  rest: z
    .union([z.enum(["built", "straight"]), polyline])
    .describe('the stress-free shape: "built", "straight" or a list of points')
    .optional(),
  tip: z
    .strictObject({ mass: nonNegative, radius: size.optional() })
    .describe("a ball on the end in kg and metres, for example { mass: 0.02, radius: 0.014 }")
    .optional(),
  closed: toggle("whether the ends join into a ring"),
  twist: coordinate.describe("the total twist at the start in radians, for example 6.28").optional(),
  air_drag: nonNegative.describe("a drag coefficient, about 1.2 for a cylinder").optional(),
  self_contact: toggle("whether the rod collides with itself"),
  stick_anchor: toggle("whether the stick anchor covers its contacts on the chain"),
  sections: z
    .array(section)
    .max(MAX_SEGMENTS)
    .describe("stretches with their own properties, for example [{ from: 0.5, radius: 0.002 }]")
    .optional(),
  flat: z
    .strictObject({
      ratio: z.number().min(1).max(1e6).describe("how many times stiffer it is in its own plane, for example 25"),
      normal: vector
        .refine(isNotZero, "a vector that is not zero")
        .describe("the way its face looks, for example [0, 0, 1]")
        .optional(),
    })
    .describe("a flat section, for example { ratio: 25 }")
    .optional(),
});

const pose = {
  pos,
  quat_xyzw: quaternion.describe("a quaternion with w last, for example [0, 0, 0, 1]").optional(),
  quat_wxyz: quaternion.describe("a quaternion with w first, for example [1, 0, 0, 0]").optional(),
  rpy: vector.describe("roll, pitch and yaw in radians, for example [0, 0, 1.57]").optional(),
};

const shape = {
  ...pose,
  parent: z.string().describe('the shape, link or site it is fixed to, for example "arm/link7"').optional(),
  material,
  mass,
  density,
  friction,
  static: toggle("whether it never moves"),
  kinematic: toggle("whether it moves only as commanded"),
  collide: toggle('whether anything touches it; a mesh\'s true surface is collision: "mesh"'),
  stick_anchor: toggle("whether the stick anchor covers its contacts"),
};

const cylinder = z.strictObject({
  radius,
  height: size.describe("the length of the straight part in metres, for example 0.1"),
  ...shape,
});

const inner_radius = size.describe("the hollow's radius in metres, for example 0.005");
const depth = size.describe("the hollow's depth in metres, for example 0.03");
const wall = size.describe("the wall's thickness in metres, for example 0.004").optional();

const factor = coordinate.refine((value) => Math.abs(value) >= 1e-9, "a factor that is not zero");
const text = z.string().min(1);
const gain = nonNegative.optional();

const robot = z.strictObject({
  path: text.describe('an MJCF or URDF file, for example "arm.urdf"').optional(),
  mjcf: text.describe("the text of an MJCF file").optional(),
  urdf: text.describe("the text of a URDF file").optional(),
  model: z.enum(["xarm7", "parallel_gripper"]).describe('a built-in robot: "xarm7" or "parallel_gripper"').optional(),
  ...pose,
  parent: z.string().describe('the shape, link or site it is mounted on, for example "arm/attachment_site"').optional(),
  args: z
    .record(z.string(), z.union([z.string().max(MAX_ARGUMENT), coordinate, z.boolean()]))
    .describe('a xacro file\'s arguments, for example { prefix: "left_" }')
    .optional(),
  packages: z
    .record(z.string(), text)
    .describe('each package\'s folder, for example { my_arm: "../my_arm" }')
    .optional(),
  files: z
    .record(z.string(), z.union([z.string(), z.strictObject({ base64: z.base64("base64 text") })]))
    .describe("each file by name, as text or bytes; a scene file has bytes as { base64 }")
    .optional(),
  servos: z
    .union([
      z.record(z.string(), z.strictObject({ kp: gain, kv: gain, max_effort: positive.optional() })),
      z.literal(false),
    ])
    .describe('gains by joint, for example { "*": { kp: 300, kv: 5, max_effort: 40 } }, or false to add none')
    .optional(),
  gravity_compensation: toggle("whether the weight of the links is cancelled"),
  q: z
    .union([z.record(z.string(), coordinate), z.array(coordinate), text])
    .describe("start values by joint, for example { elbow: 0.5 }, a list of them all, or a keyframe's name")
    .optional(),
  kinematic: toggle("whether targets set the joints exactly"),
  collide: z
    .union([z.boolean(), z.strictObject({ except: z.array(z.string()) })])
    .describe('true, false, or the links that touch nothing, for example { except: ["link7"] }')
    .optional(),
});

/** The options of each `add_*` method, by the kind of object. */
export const objectOptions = {
  rod,
  ground: z.strictObject({
    z: coordinate.describe("the height in metres, for example 0").optional(),
    material,
    friction,
  }),
  box: z.strictObject({
    size: list(size, 3).describe("the full edges in metres, for example [0.1, 0.1, 0.02]").optional(),
    half_extents: list(size, 3).describe("half the edges in metres, for example [0.05, 0.05, 0.01]").optional(),
    ...shape,
  }),
  sphere: z.strictObject({ radius, ...shape }),
  cylinder,
  capsule: cylinder,
  mesh: z.strictObject({
    path: text.describe('an OBJ, STL or GLB file, for example "hook.stl"').optional(),
    vertices: z.preprocess(inThrees, z.array(vector).min(3)).describe("three or more points as [x, y, z]").optional(),
    faces: z
      .preprocess(inThrees, z.array(list(z.int().min(0), 3)))
      .describe("three indices into vertices for each triangle, counted from 0")
      .optional(),
    scale: z
      .union([factor, list(factor, 3)])
      .describe("one factor or three, for example 0.001 for millimetres")
      .optional(),
    collision: z
      .enum(["convex", "mesh", "decompose", "sdf"])
      .describe('"convex" for its hull, or "mesh" for its true surface')
      .optional(),
    ...shape,
  }),
  tube: z.strictObject({
    points: z
      .preprocess(inThrees, z.array(vector).min(2).max(MAX_TUBE_POINTS))
      .describe("two or more points along its axis, as [x, y, z]"),
    inner_radius,
    wall,
    ...shape,
  }),
  torus: z.strictObject({
    radius,
    thickness: size.describe("the diameter of its section in metres, for example 0.004"),
    ...shape,
  }),
  open_box: z.strictObject({
    inner: list(size, 3).describe("the hollow's two sides and its depth in metres, for example [0.1, 0.1, 0.05]"),
    wall,
    ...shape,
  }),
  open_cylinder: z.strictObject({ inner_radius, depth, wall, ...shape }),
  block_with_hole: z.strictObject({
    size: list(size, 3).describe("the full edges in metres, for example [0.1, 0.1, 0.05]"),
    hole: list(size, 2).describe("the hole's two sides in metres, for example [0.0102, 0.0102]"),
    depth,
    precise: toggle("alloy's switch for firmer contacts"),
    ...shape,
  }),
  robot,
};

const placeOnRod = z
  .union([z.enum(["start", "end"]), z.number().min(0).max(1)])
  .describe('"start", "end" or a share of the arc length from 0 to 1');

export const attachOptions = z.strictObject({
  rod: z.string().describe("the name of the rod to hold"),
  at: placeOnRod,
  to: z.string().describe('"world", a shape, a rod, or a link or site such as "arm/link7"').optional(),
  to_at: placeOnRod.optional(),
  offset: vector.describe("the held point in the body's frame in metres, for example [0, 0, 0.15]").optional(),
  joint: z.enum(["pivot", "weld"]).describe('"pivot" to hold a point, or "weld" to hold the direction too').optional(),
  length: size.describe("the metres of rod that a weld holds, for example 0.03").optional(),
  active: toggle("whether it holds from the start"),
  break_force: positive.describe("the force in newtons above which it lets go, for example 20").optional(),
});

export const attachBodyOptions = z.strictObject({
  body: z.string().describe("the name of the free shape to hold"),
  to: z.string().describe('"world", a shape, or a link or site such as "arm/link7"').optional(),
  ...attachOptions.pick({ joint: true, active: true, break_force: true }).shape,
});

export const materialOptions = z.strictObject({
  like: material,
  density,
  friction,
  restitution: z.number().min(0).max(1).describe("a restitution from 0 to 1, for example 0.3").optional(),
  youngs: positive.describe("Young's modulus in Pa, for example 2e7").optional(),
  bend_youngs: positive.describe("the modulus for bend and twist in Pa, for example 1e5").optional(),
  poisson: z.number().gt(-1).max(0.5).describe("Poisson's ratio, for example 0.3").optional(),
  plastic: z
    .union([
      z.strictObject({ model: z.literal("j2").optional(), yield_stress: positive, hardening: nonNegative.optional() }),
      z.literal(false),
    ])
    .describe('false, or stresses in Pa, for example { model: "j2", yield_stress: 69e6, hardening: 600e6 }')
    .optional(),
});

const objectName = z.string().describe("the name of a rod, a shape or a robot");

const surface = z.string().describe("the name of a rod, a shape, a robot or a robot's link");

export const frictionRule = z.strictObject({ a: surface, b: surface, mu });

export const collisionRule = z.strictObject({
  a: surface,
  b: surface,
  collide: z.boolean().describe("false for a pair that passes through each other, or true to undo that"),
});

export const randomizeOptions = z.strictObject({
  when: z.enum(["build", "reset"]).describe('"build" to draw once, or "reset" to draw at every reset too').optional(),
});

export const randomizeRule = z.strictObject({
  name: objectName,
  field: z.enum(PARAM_FIELDS).describe('the field to vary, for example "friction"'),
  lo: z.number().min(-1e30).max(1e30).describe("the lowest value, in SI units"),
  hi: z.number().min(-1e30).max(1e30).describe("the highest value, in SI units"),
  ...randomizeOptions.shape,
});

function mapFiles<Options>(options: Options, convert: (file: unknown) => unknown): Options {
  const files = (options as { files?: unknown } | null)?.files;
  if (Object.prototype.toString.call(files) !== "[object Object]") return options;
  const converted = Object.entries(files as object).map(([name, file]) => [name, convert(file)]);
  return { ...options, files: Object.fromEntries(converted) };
}

/** A robot's `files` hold bytes in a spec, and `{ base64 }` in their place in a scene file and for the schema. */
export function filesAsText<Options>(options: Options): Options {
  return mapFiles(options, (file) => {
    let bytes: Uint8Array;
    if (ArrayBuffer.isView(file)) bytes = new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
    else if (file instanceof ArrayBuffer) bytes = new Uint8Array(file);
    else return file;
    return { base64: toBase64(bytes) };
  });
}

/** The inverse of {@link filesAsText}. */
export function filesAsBytes<Options>(options: Options): Options {
  return mapFiles(options, (file) => {
    if (typeof file === "string") return file;
    return fromBase64((file as { base64: string }).base64);
  });
}
