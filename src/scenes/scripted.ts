/** The scenes that come with a motion and a test of success. The command line and the playground list these. */
import type { Scene, Sim } from "../index.ts";
import { read_board } from "./task-board/reading.ts";
import { task_board } from "./task-board/scene.ts";
import { wire_board } from "./task-board/script.ts";

/** A scene, its scripted motion, and its test of success. */
export interface ScriptedScene {
  /** What happens, in a sentence. */
  summary: string;
  /** Makes the scene. Every one takes `worlds` and `seed`, beside its own options. */
  make(options?: { worlds?: number; seed?: number }): Scene;
  /** Runs the motion in every world, to its end. */
  play(sim: Sim, options?: object): Promise<void>;
  /** Judges one world. The other members say what was measured. */
  read(
    sim: Sim,
    world?: number,
  ): Promise<{
    /** Whether the motion did its job. */
    success: boolean;
  }>;
}

/** The scripted scenes, by name. */
export function scripted_scenes(): Record<string, ScriptedScene> {
  return {
    task_board: {
      summary: "An arm snaps a cable into two clips and seats its plug.",
      make: task_board,
      play: wire_board,
      read: read_board,
    },
  };
}
