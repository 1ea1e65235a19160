/** The task board's scripted motion. It reads where the cable and the plug are, as a camera would. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { parseOptions } from "../../base/validate.ts";
import type { Sim } from "../../index.ts";
import { fromRpy, IDENTITY, rotate } from "../../math/quat.ts";
import { dot, lerp, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import { Hand, poseOf, seenFrom, within, type Pose } from "./hand.ts";
import { CABLE, CLIPS, PLUG, SOCKET } from "./parts.ts";

/** How {@link wire_board} works a gripper. The defaults suit the built-in one. */
export interface FingerOptions {
  /** A link or site between the fingers, with z towards their tips. They close along its y. @defaultValue "gripper/pinch" */
  link?: string;
  /** From that frame to the tips of the closed fingers, in metres, up to 1. @defaultValue 0.01 */
  reach?: number;
  /** The controls that open the fingers to about 30 mm, by actuator. @defaultValue `{ opening: 0.03 }` */
  open?: Record<string, number>;
  /** The controls that close them. @defaultValue `{ opening: 0 }` */
  closed?: Record<string, number>;
}

const controls = z.record(z.string(), z.number()).describe("controls by actuator, for example { opening: 0.03 }");
const fingerOptions = z.strictObject({
  link: z.string().default("gripper/pinch").describe('a link or site, for example "gripper/pinch"'),
  reach: z.number().min(0).max(1).default(0.01).describe("the way to the fingertips in metres, for example 0.01"),
  open: controls.default({ opening: 0.03 }),
  closed: controls.default({ opening: 0 }),
});

/** The fingertips' heights in metres: to grasp or press, and to travel over the clips. */
const [LOW, HIGH] = [0.001, 0.03];
/** The fingers hold the cable this far from the middle of its clip, and the plug this far behind its own middle. */
const [BESIDE_CLIP, BEHIND_PLUG] = [0.02, 0.007];
/** The plug lines up this far before the socket's mouth. */
const STAND_OFF = 0.003;
const REACH_TOLERANCE = 0.001;

/** A point of the cable, `length` metres from its tail, and the cable's direction there. */
function onCable(sim: Sim, world: number, length: number): [Vec3, Vec3] {
  const place = (length / CABLE.length) * (CABLE.segments - 1);
  const [from, to] = [0, 1].map((next) => vec3At(sim.get(`cable/${Math.floor(place) + next}.pos`, { world })));
  return [lerp(from, to, place % 1), subtract(to, from)];
}

/** A point on a part's x axis, and that axis. */
function onPart(sim: Sim, world: number, body: string, x: number): [Vec3, Vec3] {
  const part = poseOf(sim, body, world);
  return [within(part, { pos: [x, 0, 0], quat: [...IDENTITY] }).pos, rotate(part.quat, [1, 0, 0])];
}

/**
 * Wires every world of a {@link task_board}: the arm snaps the cable into each clip, seats the plug and lets go.
 * {@link read_board} then says whether it worked.
 */
export async function wire_board(sim: Sim, fingers: FingerOptions = {}): Promise<void> {
  const { link, reach, open, closed } = parseOptions(fingerOptions, fingers, "wire_board");
  await sim.ready();
  const hand = new Hand(sim, link, reach);
  // The fingers are alike, so the wrist takes whichever way round is nearer at the start.
  const halfTurn = dot(rotate(hand.aim(0).quat, [1, 0, 0]), [1, 0, 0]) < 0 ? Math.PI : 0;
  const over = ([[x, y], along]: [Vec3, Vec3], height: number): Pose => ({
    pos: [x, y, height],
    quat: fromRpy([Math.PI, 0, Math.atan2(along[1], along[0]) + halfTurn]),
  });
  const pick = async (seconds: number, place: (world: number) => [Vec3, Vec3]): Promise<void> => {
    await hand.move(seconds, (world) => over(place(world), HIGH));
    await hand.move(0.4, (world) => over(place(world), LOW));
    sim.set_controls(closed);
    await sim.run(0.4);
    await hand.moveToHeight(0.4, HIGH);
  };
  const letGo = async (): Promise<void> => {
    sim.set_controls(open);
    await sim.run(0.3);
    await hand.moveToHeight(0.4, HIGH);
  };

  for (const part of ["clip1/seat", "clip2/seat", "socket/shell"]) {
    const miss = hand.shortfall(over(onPart(sim, 0, part, 0), LOW));
    if (miss < REACH_TOLERANCE) continue;
    throw new SceneError(`wire_board: the fingertips come no nearer to "${part}" than ${miss.toFixed(3)} m.`, {
      field: "arm",
      fix: "give the arm a pos nearer to the board, or a q with the gripper pointing down over it.",
    });
  }
  // A wrong name in either set of controls is refused before anything moves.
  sim.set_controls({ ...closed, ...open });
  for (const [clip, at] of Object.entries(CLIPS)) {
    await pick(clip === "clip1" ? 1.5 : 0.7, (world) => onCable(sim, world, at + BESIDE_CLIP));
    await hand.move(0.8, (world) => over(onPart(sim, world, `${clip}/seat`, BESIDE_CLIP), HIGH));
    await hand.moveToHeight(0.6, LOW);
    await letGo();
  }

  await pick(0.7, (world) => onPart(sim, world, "plug", -BEHIND_PLUG));
  // The plug never sits in the fingers quite as planned, so each move starts from where it is.
  const noseTo = (x: number, lift: number) => (world: number) => {
    const pos: Vec3 = [x - PLUG.x, 0, SOCKET.floor + SOCKET.clearance + PLUG.z + lift];
    const goal = within(poseOf(sim, "socket/shell", world), { pos, quat: [...IDENTITY] });
    return within(goal, seenFrom(poseOf(sim, "plug", world), hand.aim(world)));
  };
  await hand.move(0.8, noseTo(-SOCKET.depth - STAND_OFF, 0.02));
  await hand.move(0.4, noseTo(-SOCKET.depth - STAND_OFF, 0));
  await sim.run(0.1);
  await hand.move(0.6, noseTo(0, 0));
  await letGo();
  await sim.run(0.5);
}
