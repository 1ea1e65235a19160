/** The router's decisions as solvers need them: plain data, without the reasons. */

/** The solver that steps a rod. */
export type RodRoute = "chain" | "rod_vbd" | "coupled";

/** When the stick anchor lets go and takes hold again. */
export interface AnchorSettings {
  /** A sliding pair sticks again under this fraction of its friction limit. */
  restick: number;
  /** How many partners one link anchors at a time. */
  partners: number;
  /** The largest pull, as an acceleration in m/s². */
  cap: number;
}

export interface Plan {
  /** One for each of the model's rods. */
  routes: RodRoute[];
  /** For each rod, whether the chain-grip rule covers it. */
  chainGrip: boolean[];
  /** Whether the rule covers any rod or marked shape, so that MuJoCo runs elliptic cones at `impratio`. */
  gripRule: boolean;
  impratio: number;
  /** Absent when the anchor is off or covers nothing. */
  anchor?: AnchorSettings;
  /** The `"precision"` profile. */
  precise: boolean;
}

/** MuJoCo has one `impratio` for a whole scene: the chain-grip rule's, or else the largest that a robot's file asks for. */
export function sceneImpratio(plan: Plan, robots: Iterable<{ impratio?: number }>): number {
  const asked = Array.from(robots).flatMap(({ impratio }) => impratio ?? []);
  return plan.gripRule || asked.length === 0 ? plan.impratio : Math.max(...asked);
}
