/** The scenes that come with a motion and a test of success. The command line and the playground list these. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import type { Scene, Sim } from "../index.ts";
import { guidewire, push_wire, read_wire } from "./guidewire.ts";
import { harness } from "./harness.ts";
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

/** For a scene that draws nothing itself: `build` has the same seed, and does the drawing. */
const unseeded = (options = {}): object =>
  Object.fromEntries(Object.entries(options).filter(([key]) => key !== "seed"));

function withoutOptions(play: (sim: Sim) => Promise<void>): ScriptedScene["play"] {
  return async (sim, options = {}) => {
    parseOptions(z.strictObject({}), options, "the scene's motion");
    await play(sim);
  };
}

async function carryHarness(sim: Sim): Promise<void> {
  await sim.run(1, { targets: { "left/joint2": { to: -0.5 }, "right/joint2": { to: -0.5 } } });
  await sim.run(1, { targets: { "left/joint1": { to: 0.25 }, "right/joint1": { to: -0.25 } } });
  await sim.run(1);
}

/** It succeeds if the harness is whole and off the ground. */
async function readHarness(sim: Sim, world = 0): Promise<{ success: boolean; lowest_plug_m: number }> {
  const heights = ["left", "right", "lamp", "sensor"].map((name) => sim.get(`${name}_plug.pos`, { world })[2]);
  const lowest_plug_m = Math.min(...heights);
  return { success: lowest_plug_m > 0.03 && sim.health().worlds[world].severity === "OK", lowest_plug_m };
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
    harness: {
      summary: "Two arms raise a branched harness by its connectors, and swing it aside.",
      make: (options) => harness(unseeded(options)),
      play: withoutOptions(carryHarness),
      read: readHarness,
    },
    guidewire: {
      summary: "A guidewire is pushed through a winding vessel.",
      make: (options) => guidewire(unseeded(options)),
      play: withoutOptions(push_wire),
      read: read_wire,
    },
  };
}
