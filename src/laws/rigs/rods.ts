/** The rods that laws use, with their constants worked out here and not read from the library. */
import type { RodOptions, Sim } from "../../index.ts";

export const G = 9.81;
export const NO_GRAVITY = { gravity: [0, 0, 0] };

/** The routes on which the laws that hold for every rod are run. */
export const ROUTES = ["rod_vbd", "chain"] as const;

/** A round section: the `options` of `add_rod`, the mass per length `lambda` in kg/m, and the stiffnesses. */
export interface Section {
  options: { material: string; radius: number };
  radius: number;
  lambda: number;
  EA: number;
  EI: number;
  GJ: number;
}

function section(material: string, radius: number, density: number, youngs: number, poisson: number): Section {
  const area = Math.PI * radius ** 2;
  const EI = (youngs * area * radius ** 2) / 4;
  return {
    options: { material, radius },
    radius,
    lambda: density * area,
    EA: youngs * area,
    EI,
    GJ: EI / (1 + poisson),
  };
}

export const usb = (radius = 0.003): Section => section("cable_usb_composite", radius, 1168, 7.7e6, 0.3);
export const nylon = (radius: number): Section => section("nylon_pa6", radius, 1130, 2.6e9, 0.39);
/** Steel that never yields. Its scene needs {@link addSpringSteel}. */
export const steel = (radius: number): Section => section("spring_steel", radius, 7870, 205e9, 0.29);

export function addSpringSteel(sim: Sim): void {
  sim.add_material("spring_steel", { density: 7870, youngs: 205e9, poisson: 0.29, friction: 0.3 });
}

/** The options of a rope that hardly stretches, and whose bending stiffness is a millionth of λ g L³. */
export function limp(mass: number, length: number): Omit<RodOptions, "radius"> {
  const EI = 1e-6 * mass * G * length ** 2;
  return { mass, EI, GJ: EI, EA: 1e5, rest: "straight", route: "rod_vbd" };
}

/** Where the joints of a rod with a `segments` count lie, as fractions of its length: the end segments are half as long. */
export function nodeFractions(segments: number): number[] {
  return Array.from({ length: segments + 1 }, (_, i) => Math.min(1, Math.max(0, (i - 0.5) / (segments - 1))));
}
