/** The task board: a cable with a plug, two clips, a socket, and an arm with a gripper. */
import * as z from "zod";
import { parseOptions } from "../../base/validate.ts";
import { Scene, type RobotOptions } from "../../index.ts";
import { seededRandom } from "../../math/random.ts";
import { add, scale, type Vec3 } from "../../math/vec3.ts";
import { CABLE, CLIP_MJCF, CLIPS, onRoute, PLUG, PLUG_MESH, SOCKET_AT, SOCKET_MJCF } from "./parts.ts";

/** The options of {@link task_board}. */
export interface TaskBoardOptions {
  /** How many starts step side by side. @defaultValue 1 */
  worlds?: number;
  /** Seeds where the cable lies. `build`'s own seed draws its stiffness and friction. @defaultValue 0 */
  seed?: number;
  /** `add_robot`'s options for `"arm"`, which starts clear of the board. @defaultValue the built-in xArm7 */
  arm?: RobotOptions;
  /** The same for `"gripper"`, with its `parent`. @defaultValue the built-in parallel gripper on `"arm/link7"` */
  gripper?: RobotOptions;
}

const robot = z.looseObject({}).describe('the options of add_robot, for example { path: "arm.urdf" }');
const boardOptions = z.strictObject({
  worlds: z.int().min(1).max(4096).default(1).describe("the number of starts, for example worlds: 10"),
  seed: z.int().min(0).default(0).describe("a whole number, for example seed: 1"),
  arm: robot.default({ model: "xarm7", q: [0, -0.3, 0, 0.9, 0, 1.2, 0] }),
  gripper: robot.default({ model: "parallel_gripper", parent: "arm/link7" }),
});

/** A board with a loose `"cable"` and its `"plug"`, `"clip1"`, `"clip2"` and a `"socket"`. See {@link wire_board}. */
export function task_board(options: TaskBoardOptions = {}): Scene {
  const { worlds, seed, arm, gripper } = parseOptions(boardOptions, options, "task_board");
  const scene = new Scene({ worlds });
  scene.add_robot("arm", { gravity_compensation: true, ...arm });
  scene.add_robot("gripper", { gravity_compensation: true, ...gripper });
  scene.add_box("board", { size: [0.55, 0.6, 0.02], pos: [0.47, -0.05, -0.01], static: true });
  for (const [name, at] of Object.entries(CLIPS)) scene.add_robot(name, { mjcf: CLIP_MJCF, ...onRoute(at) });
  scene.add_robot("socket", { mjcf: SOCKET_MJCF, ...onRoute(SOCKET_AT) });

  // Worlds share a rod's direction, so the seed alone draws the heading.
  const heading = -0.4 + 0.5 * seededRandom(seed).uniform();
  const direction: Vec3 = [Math.cos(heading), Math.sin(heading), 0];
  const tails = Array.from({ length: worlds }, (_, world): Vec3 => {
    const random = seededRandom(seed, world);
    return [0.27 + 0.06 * random.uniform(), -0.13 + 0.06 * random.uniform(), PLUG.z];
  });
  const plugs = tails.map((tail) => add(tail, scale(direction, CABLE.length + PLUG.x)));
  scene.add_rod("cable", { ...CABLE, pos: tails, direction, damping_ratio: 0.2 });
  scene.add_mesh("plug", { ...PLUG_MESH, pos: plugs, rpy: [0, 0, heading], mass: 0.01 });
  scene.attach("boot", { rod: "cable", at: "end", to: "plug", joint: "weld" });
  scene.randomize("cable", "youngs", 4e6, 2e7);
  scene.randomize("cable", "friction", 0.3, 0.8);
  return scene;
}
