/** What `set_collision` says of a pair. */
import { ownerName } from "./spec/spec.ts";
import type { Model } from "./types.ts";

/** Whether two parts may touch. Each is an object, a robot's link or a rod's segment, by name. The last rule that fits decides. */
export function collides({ collisions }: Model, first: string, second: string): boolean {
  const covers = (named: string, part: string): boolean => named === part || named === ownerName(part);
  const rule = collisions.findLast(
    ({ a, b }) => (covers(a, first) && covers(b, second)) || (covers(a, second) && covers(b, first)),
  );
  return rule?.collide ?? true;
}
