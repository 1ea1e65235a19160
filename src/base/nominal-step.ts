/** How `physics_step: "auto"` divides a control period. */

const LONGEST_AUTOMATIC_STEP = 1 / 600;

/** The count of nominal steps in a period of `dt` seconds. It is a power of two. */
export function nominalSubsteps(dt: number): number {
  let substeps = 1;
  while (dt / substeps > LONGEST_AUTOMATIC_STEP * (1 + 1e-12)) substeps *= 2;
  return substeps;
}
