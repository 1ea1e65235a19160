/** The task board's parts, and where they stand. Each has x along the cable, and its origin on the board. */
import type { Vec3 } from "../../math/vec3.ts";

export const CABLE = { length: 0.3, radius: 0.003, segments: 31 };

/** The plug's half sizes and its nose's chamfer, in metres. */
export const PLUG = { x: 0.02, y: 0.007, z: 0.004, chamfer: 0.0015 };
/** The socket's depth, the height of its floor, and the gap on each side of a plug in it, in metres. */
export const SOCKET = { depth: 0.01, floor: 0.004, clearance: 0.00025 };
/** The heights of a clip's seat and of its lips' axes, the lips' radius, and the gap between them, in metres. */
export const CLIP = { seat: 0.004, lips: 0.0115, radius: 0.0025, mouth: 0.004 };

/** How far along the cable each clip holds it, in metres. */
export const CLIPS = { clip1: 0.05, clip2: 0.17 };
/** The same for the socket's back wall. The cable has 2 mm to spare. */
export const SOCKET_AT = CABLE.length + 2 * PLUG.x - 0.002;

const ROUTE_START = [0.3, 0];
const ROUTE_RADIUS = 0.25;

/** The pose at `length` metres along the wired cable, which is an arc that turns left. */
export function onRoute(length: number): { pos: Vec3; rpy: Vec3 } {
  const turn = (length - CLIPS.clip1) / ROUTE_RADIUS;
  const [x, y] = [CLIPS.clip1 + ROUTE_RADIUS * Math.sin(turn), ROUTE_RADIUS * (1 - Math.cos(turn))];
  return { pos: [ROUTE_START[0] + x, ROUTE_START[1] + y, 0], rpy: [0, 0, turn] };
}

/** Hard plastic. Against the cable, the larger friction counts, which is the cable's. */
const PLASTIC = '<default><geom friction="0.3" solref="0.002 1" solimp="0.95 0.99 0.001"/></default>';

const box = (from: Vec3, to: Vec3): string =>
  `<geom type="box" pos="${from.map((x, k) => (x + to[k]) / 2).join(" ")}"
    size="${from.map((x, k) => Math.abs(to[k] - x) / 2).join(" ")}"/>`;

function jaw(name: string, side: number): string {
  const y = side * (CLIP.mouth / 2 + CLIP.radius);
  return `<body name="${name}">
    <joint name="${name}" type="slide" axis="0 ${side} 0" stiffness="1000" damping="2"/>
    <geom type="capsule" size="${CLIP.radius}" fromto="-0.0025 ${y} ${CLIP.lips} 0.0025 ${y} ${CLIP.lips}"/>
    ${box([-0.004, y - side * 0.0005, CLIP.seat + 0.0005], [0.004, y + side * 0.002, CLIP.lips])}
  </body>`;
}

/** A seat between two jaws on springs of 1 N/mm. A cable has to push each lip 1 mm aside, to get in or out. */
export const CLIP_MJCF = `<mujoco>${PLASTIC}<worldbody><body name="seat">
  ${box([-0.004, -0.008, 0], [0.004, 0.008, CLIP.seat])}${jaw("left", 1)}${jaw("right", -1)}
</body></worldbody></mujoco>`;

function socketMjcf(): string {
  const { depth, floor, clearance } = SOCKET;
  const [side, roof, wall] = [PLUG.y + clearance, floor + 2 * (PLUG.z + clearance), 0.004];
  const [x, z] = [-depth / 2, roof + 0.001];
  return `<mujoco>${PLASTIC}<worldbody><body name="shell">
    ${box([-depth, -side, 0], [0, side, floor])}
    ${box([-depth, -side, roof], [0, side, roof + wall])}
    ${box([-depth, side, 0], [0, side + wall, roof + wall])}
    ${box([-depth, -side, 0], [0, -side - wall, roof + wall])}
    ${box([0, -side - wall, 0], [wall, side + wall, roof + wall])}
    <body name="contact">
      <joint name="contact" type="slide" axis="0 0 1" stiffness="3000" damping="3"/>
      <geom type="sphere" size="0.002" pos="${x} 0 ${z}" mass="0.001"/>
    </body>
  </body></worldbody><contact><exclude body1="shell" body2="contact"/></contact></mujoco>`;
}

/** A sleeve that opens towards -x, with its back wall at the origin. A sprung contact in its roof holds the plug. */
export const SOCKET_MJCF = socketMjcf();

function plugMesh(): { vertices: number[][]; faces: number[][] } {
  const { x, y, z, chamfer } = PLUG;
  const ring = (along: number, inset: number): number[][] =>
    [1, -1, -1, 1].map((right, corner) => [along, right * (y - inset), (corner < 2 ? 1 : -1) * (z - inset)]);
  const sides = [0, 4].flatMap((first) =>
    [0, 1, 2, 3]
      .map((corner) => [corner, (corner + 1) % 4])
      .map(([a, b]) => [a, b, b + 4, a + 4].map((i) => first + i)),
  );
  const quads = [[3, 2, 1, 0], ...sides, [8, 9, 10, 11]];
  return {
    vertices: [...ring(-x, 0), ...ring(x - chamfer, 0), ...ring(x, chamfer)],
    faces: quads.flatMap(([a, b, c, d]) => [
      [a, b, c],
      [a, c, d],
    ]),
  };
}

/** A box about the origin, with a chamfer round its nose at +x. */
export const PLUG_MESH = plugMesh();
