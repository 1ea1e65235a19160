/** Whatever valid rod a user builds, it ends right, or it is flagged with a fix that works. */
import { expect } from "vitest";
import { arcLength, between, G, largest, law, logBetween, oneOf, smallest, watch } from "../support/index.ts";

const DENSITY = 2000;
const HOLDS = ["clamp", "pivot", "ground"];

async function attempt(trial, { youngs, radius, length, uneven, hold, tilt }, cure = {}) {
  const { EA, physics_step } = cure;
  const sim = await trial.build({ physics_step });
  sim.on("health", () => undefined);
  sim.add_material("stuff", { density: DENSITY, youngs, poisson: 0.3, friction: 0.5 });
  const segments = Array.from({ length: 16 }, (_, i) => (i % 3 === 1 ? uneven : 1));
  const pos = [0, 0, radius + Math.min(0.2, length / 4)];
  const rod = { material: "stuff", radius, length, segments, pos, direction: [Math.cos(tilt), 0, Math.sin(tilt)], EA };
  sim.add_rod("rod", { ...rod, route: "rod_vbd", clamp: hold === "clamp" ? "start" : undefined });
  if (hold === "pivot") sim.attach("pin", { rod: "rod", at: "start", to: "world" });
  if (hold === "ground") sim.add_ground();
  await sim.ready();
  const frames = await watch(sim, 0.5, () => ({ points: sim.get("rod.points"), energy: sim.get("energy") }));
  return { frames, health: sim.health().worlds[0], pos };
}

/** What a user would do on reading the fixes. */
function cureFor({ fixes }, { radius, length }) {
  const advice = fixes.join(" ");
  const weight = DENSITY * Math.PI * radius ** 2 * length * G;
  return {
    ...(advice.includes("raise EA") && { EA: 1000 * weight }),
    ...(advice.includes("physics_step") && { physics_step: 0.01 / 32 }),
  };
}

law(
  "a rod of any modulus, radius, length and mesh ends sound, or is flagged with a fix that works",
  {
    fixed: HOLDS.flatMap((hold) => [
      { youngs: 200e9, radius: 0.05, length: 0.01, uneven: 10, hold, tilt: 0.2 },
      { youngs: 200e9, radius: 1e-4, length: 0.01, uneven: 10, hold, tilt: 0.2 },
      { youngs: 1e5, radius: 1e-4, length: 100, uneven: 10, hold, tilt: 0.2 },
      { youngs: 1e5, radius: 0.05, length: 1, uneven: 10, hold, tilt: 0.2 },
    ]),
    ranges: {
      youngs: logBetween(1e5, 200e9),
      radius: logBetween(1e-4, 0.05),
      length: logBetween(0.01, 100),
      uneven: logBetween(1, 10),
      hold: oneOf(...HOLDS),
      tilt: between(0, 1.2),
    },
    draws: [25, 600],
    healthy: false,
  },
  async (trial, input) => {
    const { youngs, radius, length, hold } = input;
    let run = await attempt(trial, input);
    let stiffness = youngs * Math.PI * radius ** 2;
    if (run.health.severity === "INVALID") {
      const cure = cureFor(run.health, input);
      expect(cure, run.health.problem).not.toEqual({});
      stiffness = cure.EA ?? stiffness;
      run = await attempt(trial, input, cure);
      expect(run.health.severity, `after the fix: ${run.health.problem}`).not.toBe("INVALID");
    }
    const { frames, pos } = run;
    const weight = DENSITY * Math.PI * radius ** 2 * length * G;
    const fall = Math.min(length, 1.25) + (hold === "ground" ? pos[2] : 0);
    trial.below(
      "energy gained over a fall's",
      largest(frames.map(({ energy }) => energy - frames[0].energy)) / (weight * fall),
      0.01,
    );
    // All of that energy, put into stretch, gives this strain.
    const reachable = Math.sqrt((2 * weight * fall) / (stiffness * length));
    const strain = largest(frames.map(({ points }) => Math.abs(arcLength(points) / length - 1)));
    trial.below("strain over what its energy allows", strain / (reachable + 1e-7), 1);
    if (hold === "ground") {
      trial.above(
        "lowest point",
        smallest(frames.flatMap(({ points }) => points.map(([, , z]) => z))) / radius,
        0.5,
        "radii",
      );
    } else {
      trial.below(
        "gap at the held end",
        largest(frames.map(({ points }) => Math.hypot(...points[0].map((x, i) => x - pos[i])))) / length,
        1e-4,
      );
    }
  },
);
