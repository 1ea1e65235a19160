/** Roughly what stepping costs on the CPU, from a scene's size alone. */
import type { Plan } from "../../model/plan.ts";
import type { Model } from "../../model/types.ts";
import { needsMujoco } from "../cpu/engines.ts";

/** CPU seconds in one physics step. */
const Step = { ROD_SEGMENT: 0.6e-6, CHAIN_LINK: 8e-6, MUJOCO: 20e-6 } as const;
/** CPU seconds of starting a worker. */
const Worker = { ROD: 0.4, MUJOCO: 2 } as const;

/** CPU seconds: of one control period of one world, and of starting a worker. */
export function costsOf(model: Model, plan: Plan): { period: number; worker: number } {
  const mujoco = needsMujoco(model, plan);
  const rods = model.rods.map(
    (rod, i) => rod.segments * (plan.routes[i] === "chain" ? Step.CHAIN_LINK : Step.ROD_SEGMENT),
  );
  return {
    period: model.substeps * rods.reduce((a, b) => a + b, mujoco ? Step.MUJOCO : 0),
    worker: mujoco ? Worker.MUJOCO : Worker.ROD,
  };
}
