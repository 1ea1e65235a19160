/** The task board's test of success. */
import type { Sim } from "../../index.ts";
import { IDENTITY } from "../../math/quat.ts";
import { lerp, vec3At } from "../../math/vec3.ts";
import { poseOf, seenFrom, within } from "./hand.ts";
import { CLIP, CLIPS, PLUG, SOCKET } from "./parts.ts";

/** One world of a {@link task_board} at one moment. */
export interface BoardReading {
  /** Both clips hold the cable, the plug is seated, no robot touches either, and the world is not `INVALID`. */
  success: boolean;
  /** For each clip, whether the cable's centre line passes between its jaws, above its seat and below its lips. */
  clipped: boolean[];
  /** Whether the plug's nose is inside the socket, within 1 mm of its back wall. */
  seated: boolean;
  /** From the middle of the plug's nose to where it lies when fully home, in metres. */
  plug_gap: number;
}

const SEATED_GAP = 0.001;

function holdsCable(sim: Sim, clip: string, world: number): boolean {
  const seat = poseOf(sim, `${clip}/seat`, world);
  const points = sim
    .get("cable.points", { world })
    .map((point) => seenFrom(seat, { pos: vec3At(point), quat: [...IDENTITY] }).pos);
  return points.slice(1).some((to, i) => {
    const from = points[i];
    if (from[0] < 0 === to[0] < 0) return false;
    const [, y, z] = lerp(from, to, from[0] / (from[0] - to[0]));
    return Math.abs(y) < CLIP.mouth / 2 && z > CLIP.seat && z < CLIP.lips;
  });
}

/** Judges one world of a {@link task_board}. */
export async function read_board(sim: Sim, world = 0): Promise<BoardReading> {
  const clipped = Object.keys(CLIPS).map((clip) => holdsCable(sim, clip, world));
  const nose = within(poseOf(sim, "plug", world), { pos: [PLUG.x, 0, 0], quat: [...IDENTITY] });
  const [x, y, z] = seenFrom(poseOf(sim, "socket/shell", world), nose).pos;
  const plug_gap = Math.hypot(x, y, z - SOCKET.floor - PLUG.z);
  const seated = plug_gap < SEATED_GAP;
  const held = (await sim.contacts({ world })).some(({ a, b }) => {
    const owners = [a, b].map((name) => name.split("/")[0]);
    return (
      ["arm", "gripper"].some((name) => owners.includes(name)) &&
      ["cable", "plug"].some((name) => owners.includes(name))
    );
  });
  const valid = !sim.health().invalid_worlds.includes(world);
  return { success: clipped.every(Boolean) && seated && !held && valid, clipped, seated, plug_gap };
}
