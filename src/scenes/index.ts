/**
 * Ready-made scenes: `import { flying_knot } from "alloy-rods/scenes"`.
 *
 * @packageDocumentation
 */
export type { ArmReport } from "../flying-knot/scene/arm-meter.ts";
export { throw_command, throw_presets } from "../flying-knot/scene/command.ts";
export {
  flying_knot,
  type FlyingKnot,
  type FlyingKnotOptions,
  type KnotResult,
} from "../flying-knot/scene/flying-knot.ts";
export { paper_ropes, type PaperRope } from "../flying-knot/scene/ropes.ts";
export type { KnotTrial } from "../flying-knot/scene/trial.ts";
export type * from "../flying-knot/scene/types.ts";
export {
  cable_on_ground,
  cantilever,
  rod_pile,
  swinging_rope,
  type ReferenceSceneOptions,
  type RodPileOptions,
} from "./reference.ts";
export { harness } from "./harness.ts";
export {
  grip_rig,
  read_grip,
  twist_grip,
  type GripReading,
  type GripRigOptions,
  type TwistOptions,
} from "./grip-rig.ts";
export { read_board, type BoardReading } from "./task-board/reading.ts";
export { task_board, type TaskBoardOptions } from "./task-board/scene.ts";
export { wire_board, type FingerOptions } from "./task-board/script.ts";
export { scripted_scenes, type ScriptedScene } from "./scripted.ts";
export { guidewire, push_wire, read_wire, type GuidewireOptions, type WireReading } from "./guidewire.ts";
