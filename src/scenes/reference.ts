/** Small scenes that other simulators can run too, so that cost and accuracy can be compared. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import { Scene } from "../index.ts";
import { add, scale, type Vec3 } from "../math/vec3.ts";

/** What can be varied in {@link cable_on_ground}, {@link cantilever} and {@link swinging_rope}. */
export interface ReferenceSceneOptions {
  /** How many segments the rod has. @defaultValue 20 for a cable and 36 for the rope */
  segments?: number;
  /** How many copies step side by side. @defaultValue 1 */
  worlds?: number;
}

const referenceOptions = z.strictObject({
  segments: z.int().min(3).optional().describe("the number of segments, for example segments: 36"),
  worlds: z.int().min(1).optional().describe("the number of copies, for example worlds: 64"),
});

const USB_CABLE = { material: "cable_usb_composite", radius: 0.003, route: "rod_vbd" } as const;

/** A 0.4 m USB cable named `cable` that falls flat on the ground from 5 cm. */
export function cable_on_ground(options: ReferenceSceneOptions = {}): Scene {
  const { segments = 20, worlds } = parseOptions(referenceOptions, options, "cable_on_ground");
  const scene = new Scene({ worlds });
  scene.add_ground("ground", { friction: 0.4 });
  scene.add_rod("cable", { ...USB_CABLE, length: 0.4, pos: [0, 0, 0.05], segments });
  return scene;
}

/** A 0.1 m USB cable named `cable`, clamped level at the origin and damped so that it soon finds its sag. */
export function cantilever(options: ReferenceSceneOptions = {}): Scene {
  const { segments = 20, worlds } = parseOptions(referenceOptions, options, "cantilever");
  const scene = new Scene({ worlds });
  scene.add_rod("cable", { ...USB_CABLE, length: 0.1, segments, clamp: "start", damping_ratio: 0.7 });
  return scene;
}

/**
 * A cord named `rope`, clamped at the origin and let go 30° from the vertical. It touches nothing.
 * Each segment is as long as the flying knot's, so more segments make a longer rope.
 */
export function swinging_rope(options: ReferenceSceneOptions = {}): Scene {
  const { segments = 36, worlds } = parseOptions(referenceOptions, options, "swinging_rope");
  const tilt = Math.PI / 6;
  const scene = new Scene({ worlds, dt: 1 / 60 });
  scene.add_rod("rope", {
    material: "cotton_cord",
    radius: 0.005,
    length: (segments * 1.1) / 36,
    direction: [Math.sin(tilt), 0, -Math.cos(tilt)],
    segments: new Array<number>(segments).fill(1),
    clamp: "start",
    stretch_damping: 0.0153,
    bend_damping: 3.06e-6,
  });
  return scene;
}

/** What can be varied in {@link rod_pile}. */
export interface RodPileOptions extends ReferenceSceneOptions {
  /** How many cables fall. @defaultValue 50 */
  rods?: number;
}

const pileOptions = referenceOptions.extend({
  rods: z.int().min(1).optional().describe("the number of cables, for example rods: 50"),
});

/**
 * 0.3 m USB cables, named `cable0`, `cable1` and so on, that fall across each other on the ground. They start level,
 * 7 mm above one another, with their middles spread like a sunflower's seeds.
 */
export function rod_pile(options: RodPileOptions = {}): Scene {
  const { rods = 50, segments = 20, worlds } = parseOptions(pileOptions, options, "rod_pile");
  const [length, goldenAngle] = [0.3, Math.PI * (3 - Math.sqrt(5))];
  const level = (angle: number): Vec3 => [Math.cos(angle), Math.sin(angle), 0];
  const scene = new Scene({ worlds });
  scene.add_ground("ground", { friction: 0.4 });
  for (let index = 0; index < rods; index++) {
    const middle = add(scale(level(index * goldenAngle), 0.02 * Math.sqrt(index)), [0, 0, 0.007 * (index + 1)]);
    const direction = level(index * 1.1);
    const pos = add(middle, scale(direction, -length / 2));
    scene.add_rod(`cable${index}`, { ...USB_CABLE, length, pos, direction, segments });
  }
  return scene;
}
