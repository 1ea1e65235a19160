/** The flags as the router takes them. */
import type { AnchorSettings, RodRoute } from "../model/plan.ts";

/** What the arguments, the environment and the defaults came to. It can be passed as `flags` again. */
export interface FlagsInForce {
  /** The stick anchor's settings, or `false` when it is off. */
  stick_anchor: AnchorSettings | false;
  /** Whether the chain-grip rule is on. */
  chain_grip: boolean;
  /** How much stiffer friction is than the normal force, where the rule applies. */
  impratio: number;
  /** The route for every rod that asks for none and can take it. */
  route: RodRoute | "auto";
}

export interface ResolvedFlags {
  inForce: FlagsInForce;
  /** For each flag that somebody set, how a reason names it: `ALLOY_IMPRATIO=30` or `flags.impratio = 30`. */
  setBy: Partial<Record<keyof FlagsInForce, string>>;
}
