/** Which engine steps a scene. */
import type { Plan } from "../../model/plan.ts";
import type { Model } from "../../model/types.ts";
import type { Engine, Inputs } from "../engine.ts";

export function needsMujoco(model: Model, plan: Plan): boolean {
  const moves = model.robots.length > 0 || model.bodies.some((body) => body.kind === "free");
  return moves || plan.routes.includes("chain");
}

/** Loads only the solver that the scene needs. */
export async function createEngine(model: Model, plan: Plan, inputs: Inputs): Promise<Engine> {
  if (!needsMujoco(model, plan)) return new (await import("../rod/engine.ts")).RodEngine(model, plan, inputs);
  if (plan.routes.every((route) => route === "chain")) {
    return (await import("../mujoco/index.ts")).createMujocoEngine(model, plan, inputs);
  }
  return (await import("../coupled/engine.ts")).createCoupledEngine(model, plan, inputs);
}
