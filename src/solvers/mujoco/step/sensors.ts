/**
 * What the robots measured in the last step: each link's wrench, each actuator's effort, and their files' sensors.
 *
 * A link's wrench is found by the Newton–Euler recursion, from the accelerations and the outside forces on everything
 * beyond it. It needs no Jacobian's inverse, so it holds at singular poses too. MuJoCo knows the elastic rods only by their
 * torques at the joints, so for the recursion their loads are lent to it as forces on its bodies.
 */
import { dot } from "../../../math/vec3.ts";
import type { Contact } from "../../engine.ts";
import type { System } from "../system.ts";
import { SensorType } from "../wasm/enums.ts";
import type { Servos } from "./servos.ts";

/** What the rods of another solver did to MuJoCo's bodies in the last step. */
export interface RodLoads {
  /** Adds their force and torque at each body's centre of mass to `xfrc`, 6 numbers a body. False if there are none. */
  addTo(xfrc: Float64Array): boolean;
  contacts(): Contact[];
}

export class Sensors {
  /** The readout's `wrenches`, `efforts` and `sensors`. MuJoCo cannot give them again from a saved state, so they are saved too. */
  readonly readings: Float64Array;
  rodLoads: RodLoads | undefined;
  readonly #system: System;
  readonly #servos: Servos;
  /** MuJoCo's body for each link of each robot. */
  readonly #links: number[];
  /** For each of the model's sensors. One that is `immediate` has neither a delay nor an interval. */
  readonly #sensors: {
    type: number;
    first: number;
    size: number;
    object: number;
    cutoff: number;
    immediate: boolean;
  }[];
  readonly #keptForces: Float64Array;
  readonly #efforts: Float64Array;

  constructor(system: System, servos: Servos) {
    const { model, ids, m, arrays } = system;
    this.#system = system;
    this.#servos = servos;
    this.#links = model.robots.flatMap(({ links, firstBody }) => links.map((_, link) => ids.body[firstBody + link]));
    this.#sensors = Array.from(ids.sensor, (id) => ({
      type: m.sensor_type[id],
      first: m.sensor_adr[id],
      size: m.sensor_dim[id],
      object: m.sensor_objid[id],
      cutoff: m.sensor_cutoff[id] || Infinity,
      immediate: m.sensor_history[2 * id] === 0,
    }));
    this.readings = new Float64Array(
      this.#sensors.reduce((sum, { size }) => sum + size, 6 * this.#links.length + ids.actuator.length),
    );
    this.#keptForces = new Float64Array(arrays.xfrc_applied.length);
    this.#efforts = new Float64Array(arrays.actuator_outadr.length);
  }

  /** Reads MuJoCo's data, which must still be as the solve left it. */
  collect(): void {
    if (this.readings.length === 0) return;
    const { mj, m, d, ids, arrays } = this.#system;
    const { xfrc_applied, actuator_force, actuator_outadr } = arrays;
    this.#keptForces.set(xfrc_applied);
    const loaded = this.rodLoads?.addTo(xfrc_applied) ?? false;
    mj.mj_rnePostConstraint(m, d);
    if (loaded && this.#sensors.length > 0) mj.mj_sensorAcc(m, d);
    xfrc_applied.set(this.#keptForces);

    let at = 0;
    for (; at < 6 * this.#links.length; at += 6) this.#readWrench(this.#links[at / 6], at);
    const efforts = this.#efforts;
    for (let id = 0; id < efforts.length; id++) efforts[id] = actuator_force[actuator_outadr[id]];
    this.#servos.writeEfforts(efforts);
    for (let i = 0; i < ids.actuator.length; i++) this.readings[at++] = efforts[ids.actuator[i]];
    let contacts: Contact[] | undefined;
    for (const { type, first, size, object, cutoff, immediate } of this.#sensors) {
      for (let k = 0; k < size; k++) this.readings[at + k] = this.#system.arrays.sensordata[first + k];
      if (loaded && immediate && type === SensorType.TOUCH) {
        contacts ??= this.rodLoads?.contacts() ?? [];
        this.readings[at] = Math.min(cutoff, this.readings[at] + this.#touchOf(object, contacts));
      }
      at += size;
    }
  }

  /** `cfrc_int` holds a torque about the tree's centre of mass and then a force, along the world's axes. */
  #readWrench(body: number, at: number): void {
    const { cfrc_int, xpos, xmat, subtree_com, body_rootid } = this.#system.arrays;
    const { readings } = this;
    const centre = 3 * body_rootid[body];
    readings.fill(0, at, at + 6);
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      const torque =
        cfrc_int[6 * body + k] +
        (subtree_com[centre + i] - xpos[3 * body + i]) * cfrc_int[6 * body + 3 + j] -
        (subtree_com[centre + j] - xpos[3 * body + j]) * cfrc_int[6 * body + 3 + i];
      for (let axis = 0; axis < 3; axis++) {
        readings[at + axis] += xmat[9 * body + 3 * k + axis] * cfrc_int[6 * body + 3 + k];
        readings[at + 3 + axis] += xmat[9 * body + 3 * k + axis] * torque;
      }
    }
  }

  /** The rods' normal force on a site's body, by MuJoCo's rule: a contact counts if its normal's ray meets the site's volume. */
  #touchOf(site: number, contacts: Contact[]): number {
    const { mj, m, d, ids, arrays } = this.#system;
    const row = (values: Float64Array, size: number): number[] =>
      Array.from(values.subarray(size * site, size * (site + 1)));
    const zone = [row(arrays.site_xpos, 3), row(d.site_xmat, 9), row(m.site_size, 3)] as const;
    const label = ids.bodyLabel[arrays.site_bodyid[site]];
    return contacts
      .filter(({ a, pos, normal }) => a === label && mj.mju_rayGeom(...zone, pos, normal, m.site_type[site], null) >= 0)
      .reduce((sum, { force, normal }) => sum + dot(force, normal), 0);
  }
}
