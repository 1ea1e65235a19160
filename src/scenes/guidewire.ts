/** A guidewire with a soft tip, pushed out of a sheath and through a winding vessel. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import { Scene, type Sim, type Vec3 } from "../index.ts";
import { add, distance } from "../math/vec3.ts";
import { vesselAxis, vesselMesh, VESSEL_LENGTH } from "./vessel.ts";

/** The options of {@link guidewire}. */
export interface GuidewireOptions {
  /** How many wires step side by side. Each draws its friction from `build`'s seed. @defaultValue 1 */
  worlds?: number;
  /** About how many triangles the vessel has, from 500 to 400,000. @defaultValue 10000 */
  triangles?: number;
}

/** The result of {@link read_wire}. */
export interface WireReading {
  /** Whether the tip is within 2 cm of the middle of the vessel's far end. */
  success: boolean;
  /** How far from there it is, in metres. */
  from_exit_m: number;
}

const wireOptions = z.strictObject({
  worlds: z.int().min(1).max(4096).default(1).describe("the number of wires, for example worlds: 10"),
  triangles: z.int().min(500).max(400_000).default(10_000).describe("a count, for example triangles: 10000"),
});

/** A wire of 0.035 inches, whose tip starts at the vessel's mouth. */
const WIRE = { radius: 0.00044, length: VESSEL_LENGTH + 0.05, sections: [{ from: 0.9, EI: 5e-5, GJ: 5e-5 }] };
const START: Vec3 = [-WIRE.length, 0, 0];

/** A `"wire"` in a straight `"sheath"`, held by a kinematic `"hand"`, before a `"vessel"`. See {@link push_wire}. */
export function guidewire(options: GuidewireOptions = {}): Scene {
  const { worlds, triangles } = parseOptions(wireOptions, options, "guidewire");
  const scene = new Scene({ worlds });
  scene.add_material("nitinol", { density: 6450, youngs: 50e9, poisson: 0.33, friction: 0.1 });
  scene.add_mesh("vessel", { ...vesselMesh(triangles), collision: "mesh", static: true });
  scene.add_tube("sheath", { points: [START, [-0.002, 0, 0]], inner_radius: 0.0012, wall: 0.0005, static: true });
  scene.add_rod("wire", { ...WIRE, material: "nitinol", pos: START, segments: 70, damping_ratio: 0.3 });
  scene.add_sphere("hand", { radius: 0.004, pos: START, kinematic: true, collide: false });
  scene.attach("grip", { rod: "wire", at: "start", to: "hand", joint: "weld" });
  scene.randomize("wire", "friction", 0.03, 0.15);
  return scene;
}

/** Pushes the wire of {@link guidewire} in by the vessel's length, from rest to rest, in 4 s. */
export async function push_wire(sim: Sim): Promise<void> {
  const times = Array.from({ length: 41 }, (_, i) => i / 10);
  const pos = times.map((t) => add(START, [VESSEL_LENGTH * Math.sin((Math.PI * t) / 8) ** 2, 0, 0]));
  sim.follow("hand", { times, pos });
  await sim.run(4);
}

/** Whether the tip of a wire has arrived. */
export async function read_wire(sim: Sim, world = 0): Promise<WireReading> {
  const from_exit_m = distance(sim.get("wire.points", { world }).at(-1) ?? START, vesselAxis(1));
  return { success: from_exit_m < 0.02, from_exit_m };
}
