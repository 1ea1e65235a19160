/** Says when a chain costs several times what the rod solver would. */
import { rodProperties } from "../model/rod/rod.ts";
import { isRigid, type RodSpec, type SceneSpec } from "../model/spec/spec.ts";

/**
 * A chain of N links that drapes over a box costs about (N / EVEN_LINKS)² times the same rod on `rod_vbd`. Beside a robot
 * or a free body MuJoCo steps either way, and the two solvers have to be coupled, so they draw level later.
 */
const EVEN_LINKS = { alone: 6, coupled: 9 } as const;

/** A smaller ratio than this is within the spread between scenes. */
const WORTH_SAYING = 3;

export function costReasons(spec: SceneSpec, rod: RodSpec): string[] {
  if (spec.objects.length === 1) return [];
  const links = rodProperties(spec, rod).nodes.length - 1;
  const ratio = (links / EVEN_LINKS[spec.objects.some(isRigid) ? "coupled" : "alone"]) ** 2;
  if (ratio < WORTH_SAYING) return [];
  return [
    `with ${links} links in contact, route: "rod_vbd" would be roughly ${Number(ratio.toPrecision(1))} times cheaper`,
  ];
}
