/** Held wrenches on chain rods and on the bodies that MuJoCo moves, and the fluid's. */
import { locateLink } from "../../../model/rod/arc.ts";
import type { Wrench } from "../../commands.ts";
import type { ChainIds } from "../compose/ids.ts";
import { PointWrench, type System } from "../system.ts";
import { floatsOf, fluidWrench, type Float } from "./fluid.ts";

export class Wrenches {
  readonly #system: System;
  readonly #chains: Map<number, ChainIds>;
  readonly #floats: Float[];
  readonly #wrench = new Float64Array(PointWrench.SIZE);
  /** Their generalised force in this step. */
  readonly #generalised: Float64Array;
  #applied = false;

  constructor(system: System) {
    this.#system = system;
    this.#chains = new Map(system.ids.chains.map((chain) => [chain.rod, chain]));
    this.#floats = floatsOf(system);
    this.#generalised = new Float64Array(system.nv);
  }

  /** Fills `xfrc_applied`, which acts at each body's own centre of mass. Poses must be up to date. */
  apply(): void {
    const system = this.#system;
    const { xfrc_applied, xipos } = system.arrays;
    if (this.#applied) {
      xfrc_applied.fill(0);
      this.#generalised.fill(0);
      this.#applied = false;
    }
    for (const held of system.inputs.wrenches) {
      const body = this.#findPoint(held);
      if (body < 0) continue;
      const wrench = this.#wrench;
      const { force, torque } = held;
      wrench.set(force, PointWrench.FORCE);
      wrench.set(torque, PointWrench.TORQUE);
      for (let k = 0; k < 3; k++) {
        const i = (k + 1) % 3;
        const j = (k + 2) % 3;
        const moment = (wrench[i] - xipos[3 * body + i]) * force[j] - (wrench[j] - xipos[3 * body + j]) * force[i];
        xfrc_applied[6 * body + k] += force[k];
        xfrc_applied[6 * body + 3 + k] += torque[k] + moment;
      }
      system.addWrench(this.#generalised, body, wrench, 1);
      this.#applied = true;
    }
    for (const float of this.#floats) {
      fluidWrench(system, float, this.#wrench);
      for (let k = 0; k < 3; k++) xfrc_applied[6 * float.body + k] += this.#wrench[PointWrench.FORCE + k];
      system.addWrench(this.#generalised, float.body, this.#wrench, 1);
      this.#applied = true;
    }
  }

  /** Adds to `work[0]` what they did in this step. */
  bookWork(work: Float64Array): void {
    if (!this.#applied) return;
    const { ids, arrays, nv, timeStep } = this.#system;
    for (let dof = 0; dof < nv; dof++)
      if (!ids.posed[arrays.dof_bodyid[dof]]) work[0] += this.#generalised[dof] * arrays.qvel[dof] * timeStep;
  }

  /** Notes the point that a wrench acts at, and gives MuJoCo's body, or -1 for another solver's. */
  #findPoint({ on, index, at }: Wrench): number {
    const { ids, model, arrays } = this.#system;
    const point = this.#wrench;
    if (on === "body" && ids.site[index] >= 0) {
      for (let k = 0; k < 3; k++) point[k] = arrays.site_xpos[3 * ids.site[index] + k];
      return arrays.site_bodyid[ids.site[index]];
    }
    if (on === "body") {
      const body = ids.body[index];
      // A free shape and its children are one rigid body.
      const centres = model.bodies[index].kind === "free" ? arrays.subtree_com : arrays.xipos;
      for (let k = 0; k < 3 && body >= 0; k++) point[k] = centres[3 * body + k];
      return body;
    }
    const chain = this.#chains.get(index);
    if (!chain) return -1;
    const [segment, fraction] = locateLink(model.rods[index], at);
    const offset = (fraction - 0.5) * model.rods[index].restLength[segment];
    const body = chain.firstBody + segment;
    for (let k = 0; k < 3; k++) point[k] = arrays.xpos[3 * body + k] + offset * arrays.xmat[9 * body + 3 * k + 2];
    return body;
  }
}
