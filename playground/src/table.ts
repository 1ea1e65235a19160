/** The rope on its table: how it is laid out, and a way to tie it. In metres. */
import type { Vec3 } from "alloy-rods";

export const RADIUS = 0.007;
/** A hand at this height passes under the arch, and over a strand that lies on the table. */
export const USUAL_HEIGHT = 0.03;
export const ARCH: Vec3 = [0.06, 0, 0.085];

/** Where the loop's own end crosses over the rope. */
const CROSSING_X = -0.12;
const bump = (distance: number, width: number): number => Math.exp(-((distance / width) ** 2));

function arc(centre: [number, number], radius: number, from: number, to: number): [number, number][] {
  return Array.from({ length: 20 }, (_, i) => {
    const angle = from + ((to - from) * i) / 20;
    return [centre[0] + radius * Math.cos(angle), centre[1] + radius * Math.sin(angle)];
  });
}

function line([x0, y0]: [number, number], [x1, y1]: [number, number]): [number, number][] {
  return Array.from({ length: 40 }, (_, i) => [x0 + ((x1 - x0) * i) / 40, y0 + ((y1 - y0) * i) / 40]);
}

/** From the clamp it runs over an arch, round a loop, and across itself. Its end waits in front of the arch. */
export function laidOut(): Vec3[] {
  const standing = line([-0.42, 0], [0.2, 0]).map(([x, y]): Vec3 => {
    return [x, y, RADIUS + (ARCH[2] - RADIUS) * bump(x - ARCH[0], 0.075)];
  });
  const rest = [
    ...arc([0.2, 0.08], 0.08, -Math.PI / 2, Math.PI / 2),
    ...line([0.2, 0.16], [CROSSING_X + 0.1, 0.16]),
    ...arc([CROSSING_X + 0.1, 0.06], 0.1, Math.PI / 2, Math.PI),
    ...line([CROSSING_X, 0.06], [CROSSING_X, -0.24]),
    ...arc([CROSSING_X + 0.09, -0.24], 0.09, Math.PI, 2 * Math.PI),
    ...line([ARCH[0], -0.24], [ARCH[0], -0.12]),
  ].map(([x, y]): Vec3 => [x, y, RADIUS + 2.4 * RADIUS * bump(Math.hypot(x - CROSSING_X, y), 0.06)]);
  return [...standing, ...rest];
}

/** Where to carry the end: under the arch, and over the loop's far side. */
export const TYING_PATH: Vec3[] = [
  [0.06, -0.08, USUAL_HEIGHT],
  [0.06, 0.08, USUAL_HEIGHT],
  [0.08, 0.27, USUAL_HEIGHT],
  [0.25, 0.32, USUAL_HEIGHT],
];

/** Further than the rope reaches. */
export const FAR_AWAY: Vec3 = [2, 0.1, USUAL_HEIGHT];
