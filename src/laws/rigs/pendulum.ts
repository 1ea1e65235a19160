/** A ball that hangs from a rope by a pivot on its surface, and the linear theory of its swing. */
import type { Sim, Vec3 } from "../../index.ts";
import type { Trial } from "../trial.ts";
import { G, limp } from "./rods.ts";
import { bisect } from "./theory.ts";

export const ROPE = { mass: 0.055, length: 1.1 };
export const BALL = 0.02;
const STEPS = 1000;

/** A swing at `omega`: the rope's sideways `shape`, the ball's `tilt`, and the force on the ball left unbalanced. */
interface Mode {
  omega: number;
  shape: number[];
  tilt: number;
  excess: number;
}

/**
 * The first mode. The rope obeys (T y')' = -λ ω² y with T the weight below. The ball, tilted by φ, obeys
 * M ω² (y + a φ) = T y' and (a T - I ω²) φ = a T y' at the rope's end.
 */
function firstMode(mass: number): Mode {
  const [lambda, ds, inertia] = [ROPE.mass / ROPE.length, ROPE.length / STEPS, 0.4 * mass * BALL ** 2];
  const shoot = (omega: number): Mode => {
    const shape = [0];
    let sideways = G * (mass + ROPE.mass);
    for (let i = 0; i < STEPS; i++) {
      shape.push(shape[i] + (ds * sideways) / (G * (mass + lambda * ds * (STEPS - i - 0.5))));
      sideways -= lambda * omega ** 2 * shape[i + 1] * ds * (i < STEPS - 1 ? 1 : 0.5);
    }
    const tilt = (BALL * sideways) / (BALL * mass * G - inertia * omega ** 2);
    return { omega, shape, tilt, excess: mass * omega ** 2 * (shape[STEPS] + BALL * tilt) - sideways };
  };
  const simple = Math.sqrt(G / ROPE.length);
  return shoot(bisect((omega) => shoot(omega).excess, 0.9 * simple, 1.21 * simple));
}

/** A ball of `ratio` times the rope's mass, at rest in the first mode with the rope's top at the slope `amplitude`. */
export async function buildPendulum(
  trial: Trial,
  ratio: number,
  amplitude: number,
): Promise<{ sim: Sim; mass: number; period: number }> {
  const mass = ratio * ROPE.mass;
  const { omega, shape, tilt } = firstMode(mass);
  const points: Vec3[] = [[0, 0, 0]];
  for (let i = 1; i <= STEPS; i++) {
    const across = amplitude * (shape[i] - shape[i - 1]);
    points.push([amplitude * shape[i], 0, points[i - 1][2] - Math.sqrt((ROPE.length / STEPS) ** 2 - across ** 2)]);
  }
  const [[x, , z], lean] = [points[STEPS], amplitude * tilt];
  const sim = await trial.build();
  const stiffness = { EA: 1e7, stretch_damping: 2e3, bend_damping: 0 };
  sim.add_rod("rope", {
    ...limp(ROPE.mass, ROPE.length),
    ...stiffness,
    radius: 0.003,
    points,
    segments: 36,
    route: "coupled",
  });
  const pos = [x + BALL * Math.sin(lean), 0, z - BALL * Math.cos(lean)];
  sim.add_sphere("ball", { radius: BALL, mass, pos, rpy: [0, -lean, 0], collide: false });
  sim.attach("top", { rod: "rope", at: "start", to: "world" });
  sim.attach("eye", { rod: "rope", at: "end", to: "ball", offset: [0, 0, BALL] });
  await sim.ready();
  return { sim, mass, period: (2 * Math.PI) / omega };
}
