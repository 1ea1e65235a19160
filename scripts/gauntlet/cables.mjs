// The cables that families draw, and the helpers that they share.
import { G } from "./checks.mjs";

const { max, sqrt } = Math;

export const SOFT = [
  "cotton_cord",
  "silicone_40a",
  "nitrile_70a",
  "cable_usb_composite",
  "pvc_cable_jacket",
  "cable_harness_composite",
];
const STIFF = ["hdpe", "nylon_pa6", "aluminium_6061_t6", "copper_c110", "steel_carbon"];
export const RADII = [0.0002, 0.015];

export function drawCable(random, { cards = [...SOFT, ...STIFF], radii = RADII } = {}) {
  const radius = random.scale(...radii);
  return { material: random.pick(...cards), radius, length: random.scale(max(0.15, 25 * radius), 1.5) };
}

export const timeToFall = (height) => sqrt((2 * height) / G);
export const lasting = (seconds) => (_, run) => run(seconds);
export const steps = (count, at) => Array.from({ length: count + 1 }, (_, i) => at(i / count, i));
