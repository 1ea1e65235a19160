/** Lengths along a rod, which every solver must measure alike. */
import type { RodModel } from "../types.ts";

/**
 * The segment at the fraction `at` of a rod's arc length, and how far along that segment the point lies, from 0 to 1.
 * A node belongs to the segment that starts there, and the rod's end to the last segment.
 */
export function locate({ restLength, segments }: RodModel, at: number): [segment: number, fraction: number] {
  if (at >= 1) return [segments - 1, 1];
  let length = 0;
  for (let i = 0; i < segments; i++) length += restLength[i];
  const along = at * length;
  let segment = 0;
  let start = 0;
  while (segment < segments - 1 && start + restLength[segment] <= along) start += restLength[segment++];
  return [segment, (along - start) / restLength[segment]];
}

/**
 * The lengths of rod that a joint stands for in the segments before and after it: half of each, but the whole of an
 * open rod's end segment, so that all joints' lengths sum to the rod's. Joint 1 lies between segments 0 and 1, and a
 * ring's last joint between its last segment and segment 0.
 *
 * In a cable from MuJoCo a joint stands for the length of the link before it, so half of each end link is rigid.
 */
export function jointLengths(
  { restLength, closed, linked }: Pick<RodModel, "restLength" | "closed" | "linked">,
  joint: number,
): [before: number, after: number] {
  if (linked) return [restLength[joint - 1] / 2, restLength[joint - 1] / 2];
  const segments = restLength.length;
  const part = (i: number): number => restLength[i] * (!closed && (i === 0 || i === segments - 1) ? 1 : 0.5);
  return [part(joint - 1), part(joint % segments)];
}

/** As `locate`, but a wrench exactly on a joint acts on the link before it. For a torque the side matters. */
export function locateLink(rod: RodModel, at: number): [link: number, fraction: number] {
  const place = locate(rod, at);
  return place[0] > 0 && place[1] === 0 ? [place[0] - 1, 1] : place;
}
