/** The rods that laws use, with their constants worked out here and not read from the library. */
export const G = 9.81;
export const NO_GRAVITY = { gravity: [0, 0, 0] };

function section(material: string, radius: number, density: number, youngs: number, poisson: number) {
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

/** Each has the `options` of `add_rod`, the mass per length `lambda`, and the stiffnesses. */
export const usb = (radius = 0.003) => section("cable_usb_composite", radius, 1168, 7.7e6, 0.3);
export const nylon = (radius: number) => section("nylon_pa6", radius, 1130, 2.6e9, 0.39);
/** Steel that never yields. Its scene needs {@link addSpringSteel}. */
export const steel = (radius: number) => section("spring_steel", radius, 7870, 205e9, 0.29);

export function addSpringSteel(sim) {
  sim.add_material("spring_steel", { density: 7870, youngs: 205e9, poisson: 0.29, friction: 0.3 });
}

/** The options of a rope that hardly stretches, and whose bending stiffness is a millionth of λ g L³. */
export function limp(mass: number, length: number) {
  const EI = 1e-6 * mass * G * length ** 2;
  return { mass, EI, GJ: EI, EA: 1e5, rest: "straight", route: "rod_vbd" };
}

/** Where the joints of a rod with a `segments` count lie, as shares of its length: the end segments are half as long. */
export function nodeShares(segments: number) {
  return Array.from({ length: segments + 1 }, (_, i) => Math.min(1, Math.max(0, (i - 0.5) / (segments - 1))));
}
