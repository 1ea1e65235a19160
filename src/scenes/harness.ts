/** A branched wiring harness, held up by two arms. */
import { Scene, type SceneOptions, type Vec3 } from "../index.ts";

/** The handle points down, with its tip `REACH` in front of the base and `HEIGHT` above it, in metres. */
const POSE = { joint2: -0.3, joint4: 1.2, joint6: 1.5 };
const [REACH, HEIGHT] = [0.3867, 0.3685];
const PLUG: Vec3 = [0.03, 0.02, 0.02];
const CABLE = { material: "cable_harness_composite", rest: "straight", damping_ratio: 0.3 } as const;

/**
 * A `trunk` that sags between two xArm7s, `left` and `right`, with the branches `lamp` and `sensor` spliced to it.
 * Each of the four ends has a connector, `<name>_plug`. The attachments `left_grip` and `right_grip` hold two of them.
 */
export function harness(options: SceneOptions = {}): Scene {
  const scene = new Scene(options);
  scene.add_ground();
  const addPlug = (name: string, rod: string, at: "start" | "end", pos: Vec3): string => {
    const plug = scene.add_box(`${name}_plug`, { size: PLUG, pos, mass: 0.015 });
    scene.attach(`${name}_crimp`, { rod, at, to: plug, joint: "weld" });
    return plug;
  };

  // The trunk hangs as one wave of a cosine, so that it leaves both connectors level.
  const [span, sag, top] = [0.6, 0.08, HEIGHT - PLUG[2] / 2];
  const onTrunk = (s: number): Vec3 => [span * (s - 0.5), 0, top - sag * Math.sin(Math.PI * s) ** 2];
  scene.add_rod("trunk", { ...CABLE, radius: 0.004, points: Array.from({ length: 41 }, (_, i) => onTrunk(i / 40)) });

  for (const [arm, at, s] of [
    ["left", "start", 0],
    ["right", "end", 1],
  ] as const) {
    const pos = [(2 * s - 1) * (span / 2 + REACH), 0, 0];
    scene.add_robot(arm, { model: "xarm7", pos, rpy: [0, 0, Math.PI * s], q: POSE, gravity_compensation: true });
    scene.attach(`${arm}_grip`, { body: addPlug(arm, "trunk", at, onTrunk(s)), to: `${arm}/handle_tip` });
  }

  for (const [branch, to_at, length] of [
    ["lamp", 0.25, 0.2],
    ["sensor", 0.5, 0.12],
  ] as const) {
    const [x, y, z] = onTrunk(to_at);
    scene.add_rod(branch, { ...CABLE, radius: 0.0025, length, pos: [x, y, z], direction: [0, 0, -1] });
    scene.attach(`${branch}_splice`, { rod: branch, at: "start", to: "trunk", to_at, joint: "weld" });
    addPlug(branch, branch, "end", [x, y, z - length]);
  }
  return scene;
}
