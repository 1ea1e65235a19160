/** Many cables, each with its own stiffness and friction, fall over a bar. */
import { build, Scene, type BuildOptions } from "alloy-rods";
import { stream, takeOver, type Send } from "./stream.ts";

const SECONDS = 2;
const MOST_DRAWN = 16;

function fallScene(worlds: number): Scene {
  const scene = new Scene({ worlds, dt: 1 / 60 });
  scene.add_ground();
  scene.add_capsule("bar", { radius: 0.018, height: 0.16, pos: [0, 0, 0.16], rpy: [Math.PI / 2, 0, 0], static: true });
  scene.add_rod("cable", {
    length: 0.5,
    radius: 0.009,
    pos: [-0.25, 0, 0.3],
    segments: 24,
    EI: 1e-3,
    route: "rod_vbd",
  });
  scene.randomize("cable", "EI", 5e-5, 4e-3);
  scene.randomize("cable", "friction", 0.1, 1);
  scene.randomize("cable", "x", -0.3, -0.2);
  scene.randomize("cable", "z", 0.22, 0.34);
  return scene;
}

async function adapterName(): Promise<string | undefined> {
  const adapter = await globalThis.navigator.gpu?.requestAdapter();
  if (!adapter) return undefined;
  const { vendor, architecture, isFallbackAdapter } = adapter.info;
  return `${`${vendor} ${architecture}`.trim() || "an unnamed adapter"}${isFallbackAdapter ? ", in software" : ""}`;
}

export async function dropCables(options: { worlds: number } & Pick<BuildOptions, "device" | "seed">, send: Send) {
  const signal = takeOver();
  const { worlds, device, seed } = options;
  const sim = await build(fallScene(worlds), { device, seed });
  const drawn = Array.from({ length: Math.min(worlds, MOST_DRAWN) }, (_, world) => world);
  return stream(sim, send, { worlds: drawn, contacts: false }, async () => {
    const { meta } = await sim.run(SECONDS, { signal });
    return {
      device: sim.device,
      adapter: await adapterName(),
      reason: sim.routes().cable.reasons.find((reason) => reason.includes("auto")),
      drawn: drawn.length,
      failed: meta.health.invalid_worlds.length,
      seconds: sim.t,
      wall: meta.wall_s,
    };
  });
}
