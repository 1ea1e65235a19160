/** Reference solutions that need a little numerical work. */

/** The x between `lo` and `hi` at which the rising function `f` is zero. */
export function bisect(f: (x: number) => number, lo: number, hi: number): number {
  for (let i = 0; i < 60; i++) {
    if (f((lo + hi) / 2) > 0) hi = (lo + hi) / 2;
    else lo = (lo + hi) / 2;
  }
  return lo;
}

/** The slope at the clamp in radians, and where the tip is, over the length. */
interface Elastica {
  rootSlope: number;
  reach: number;
  drop: number;
}

/**
 * The tip of a level cantilever of unit length, under its own weight `gamma` = λ g L³ / EI and a tip load
 * `load` = P L² / EI. The slope obeys θ'' = -(load + gamma (1 - s)) cos θ with θ(0) = θ'(1) = 0; this shoots from the tip.
 */
export function elastica({ gamma = 0, load = 0 }: { gamma?: number; load?: number }): Elastica {
  const steps = 4000;
  const integrate = (tipSlope: number): Elastica => {
    let [slope, curvature, reach, drop] = [tipSlope, 0, 0, 0];
    for (let i = 0; i < steps; i++) {
      slope -= curvature / steps / 2;
      curvature += ((load + (gamma * (i + 0.5)) / steps) * Math.cos(slope)) / steps;
      reach += Math.cos(slope) / steps;
      drop += Math.sin(slope) / steps;
      slope -= curvature / steps / 2;
    }
    return { rootSlope: slope, reach, drop };
  };
  return integrate(bisect((tipSlope) => integrate(tipSlope).rootSlope, 0, Math.PI / 2));
}
