/** A gripper twists a cable and holds it. */
import { build, type RodRoute } from "alloy-rods";
import { grip_rig, read_grip, twist_grip } from "alloy-rods/scenes";
import { stream, takeOver, type Send } from "./stream.ts";

export interface GripSettings {
  anchor: boolean;
  route: RodRoute;
  impratio: number;
  /** In seconds. */
  hold: number;
}

export interface GripNote {
  /** Seconds since the twist ended. */
  held: number;
  /** How far the cable's end has turned back in the pads since then, in radians. */
  creep: number;
  follow: number;
}

const READING_PERIOD = 0.1;

export async function holdGrip({ anchor, route, impratio, hold }: GripSettings, send: Send<GripNote>): Promise<void> {
  const signal = takeOver();
  const scene = grip_rig({ route });
  // Scenery, which the cable never touches.
  scene.add_ground("ground", { z: 0.2 });
  scene.add_box("post", { size: [0.03, 0.04, 0.115], pos: [-0.008, 0, 0.2575], static: true, collide: false });
  const sim = await build(scene, { flags: { stick_anchor: anchor, impratio } });
  return stream(sim, send, { every: 2 }, async () => {
    await twist_grip(sim);
    const [first, twisted] = [await read_grip(sim), sim.t];
    for (let done = 0; done <= Math.round(hold / READING_PERIOD); done++) {
      if (done > 0) await sim.run(READING_PERIOD, { signal });
      const { follow, roll } = await read_grip(sim);
      send({ note: { held: sim.t - twisted, creep: (1 - follow) * roll - (1 - first.follow) * first.roll, follow } });
      // Lets the page's next request in.
      await new Promise((resume) => setTimeout(resume));
    }
  });
}
