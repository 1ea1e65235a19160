/** Which engine steps a scene, and what no engine can step yet. */
import { FeatureUnavailableError } from "../../math/errors.ts";
import type { Plan } from "../../model/plan.ts";
import type { Model, RodModel } from "../../model/types.ts";
import type { Engine, Inputs } from "../engine.ts";

/** Each missing feature of a rod: the option that asks for it, whether this rod does, and the way round it. */
const MISSING: [field: string, used: (rod: RodModel) => boolean, what: string, fix: string][] = [
  ["material", (rod) => rod.plastic !== undefined, "a material that yields", "use a material without `plastic`."],
  ["closed", (rod) => rod.closed, "a closed ring", "leave out `closed`."],
  ["twist", (rod) => rod.twist !== 0, "an initial twist", "leave out `twist`, and turn an attached end instead."],
  ["air_drag", (rod) => rod.airDrag !== 0, "air drag", "leave out `air_drag`."],
];

export function needsMujoco(model: Model, plan: Plan): boolean {
  const moves = model.robots.length > 0 || model.bodies.some((body) => body.kind === "free");
  return moves || plan.routes.includes("chain");
}

/** The error that the first step of this scene has to raise, if any. */
export function unavailableFeature(model: Model): FeatureUnavailableError | undefined {
  for (const rod of model.rods) {
    const [field, , what, fix = ""] = MISSING.find(([, used]) => used(rod)) ?? [];
    if (field) return new FeatureUnavailableError(`rod "${rod.name}": ${what} cannot be stepped yet.`, { field, fix });
  }
  return undefined;
}

/** Loads only the solver that the scene needs. */
export async function createEngine(model: Model, plan: Plan, inputs: Inputs): Promise<Engine> {
  if (!needsMujoco(model, plan)) return new (await import("../rod/engine.ts")).RodEngine(model, plan, inputs);
  if (plan.routes.every((route) => route === "chain")) {
    return (await import("../mujoco/index.ts")).createMujocoEngine(model, plan, inputs);
  }
  return (await import("../coupled/engine.ts")).createCoupledEngine(model, plan, inputs);
}
