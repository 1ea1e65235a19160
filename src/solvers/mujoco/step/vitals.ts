/** MuJoCo's part of a world's energy and speed. Poses and velocities must be up to date. */
import { Diagnostic } from "../../../health/vitals.ts";
import { Body } from "../../../model/readout.ts";
import type { System } from "../system.ts";
import { readBody } from "./readout.ts";

/** In one step, a body cannot be followed through more than this many radians, or metres. */
const TURN_LIMIT = Math.PI;
const TRAVEL_LIMIT = 1;

const block = new Float64Array(Body.SIZE);
const size = (at: number): number => Math.sqrt(block[at] ** 2 + block[at + 1] ** 2 + block[at + 2] ** 2);

/**
 * Half of v' I v, for the velocity v = (w, u) and the inertia that MuJoCo keeps about the tree's centre of mass:
 * six numbers of rotational inertia, the mass times the offset c, and the mass.
 */
function kineticEnergy(cinert: Float64Array, cvel: Float64Array, body: number): number {
  const inertia = 10 * body;
  const w = 6 * body;
  const u = w + 3;
  let energy =
    cinert[inertia + 3] * cvel[w] * cvel[w + 1] +
    cinert[inertia + 4] * cvel[w] * cvel[w + 2] +
    cinert[inertia + 5] * cvel[w + 1] * cvel[w + 2];
  for (let k = 0; k < 3; k++) {
    const i = (k + 1) % 3;
    const j = (k + 2) % 3;
    energy += (cinert[inertia + k] * cvel[w + k] ** 2 + cinert[inertia + 9] * cvel[u + k] ** 2) / 2;
    energy += cinert[inertia + 6 + k] * (cvel[u + i] * cvel[w + j] - cvel[u + j] * cvel[w + i]);
  }
  return energy;
}

/** For each of MuJoCo's bodies, the size of its object: a rod's length, a flex's, or twice its farthest reach from its parent. */
export function bodySizes({ arrays, model, ids, m }: System): Float64Array {
  const sizes = Float64Array.from(ids.bodyObject, (_, body) => {
    const carried = arrays.body_parentid[body] > 0;
    return carried ? Math.hypot(...arrays.body_pos.subarray(3 * body, 3 * body + 3)) : 0;
  });
  arrays.geom_bodyid.forEach((body, geom) => (sizes[body] = Math.max(sizes[body], 2 * arrays.geom_rbound[geom])));
  for (const { rod, firstBody } of ids.chains) {
    sizes.fill(model.rods[rod].length, firstBody, firstBody + model.rods[rod].segments);
  }
  const edges = Float64Array.from(m.flexedge_length0);
  const meanEdge = edges.reduce((sum, length) => sum + length / edges.length, 0);
  for (const body of [...m.flex_vertbodyid, ...m.flex_nodebodyid])
    if (body > 0) sizes[body] = Math.max(sizes[body], meanEdge * Math.sqrt(m.nflexvert));
  return sizes;
}

/** Adds the energy of the bodies that forces move, and of the posed ones that carry them. Other posed ones only do work. */
export function measureMotion(system: System, sizes: Float64Array, vitals: Float64Array): void {
  const { mj, m, d, ids, model, nbody, nv } = system;
  mj.mj_energyPos(m, d);
  const { energy, xipos, body_mass, cinert, cvel, qvel, dof_armature, dof_bodyid } = system.arrays;
  const [gx, gy, gz] = model.gravity;
  const gravity = Math.hypot(gx, gy, gz);
  const step = model.dt / model.substeps;
  let elastic = energy[0];
  let height = 0;
  let kinetic = 0;
  let fall = 0;
  for (let body = 1; body < nbody; body++) {
    const potential = -body_mass[body] * (gx * xipos[3 * body] + gy * xipos[3 * body + 1] + gz * xipos[3 * body + 2]);
    elastic -= potential;
    if (ids.lastDof[body] < 0 || (ids.posed[body] && !ids.mixed[body])) continue;
    height += potential;
    // Velocities are the last step's means, so they lag the poses by half a step. Take the potential energy there too.
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      const swept = cvel[6 * body + i] * cinert[10 * body + 6 + j] - cvel[6 * body + j] * cinert[10 * body + 6 + i];
      height += (step / 2) * model.gravity[k] * (body_mass[body] * cvel[6 * body + 3 + k] + swept);
    }
    kinetic += kineticEnergy(cinert, cvel, body);
    fall += body_mass[body] * gravity * sizes[body];
    readBody(system, body, block, 0);
    const ratio = step * Math.max(size(Body.ANGVEL) / TURN_LIMIT, size(Body.VEL) / TRAVEL_LIMIT);
    vitals[Diagnostic.SPEED_RATIO] = Math.max(vitals[Diagnostic.SPEED_RATIO], ratio);
  }
  for (let dof = 0; dof < nv; dof++)
    if (!ids.posed[dof_bodyid[dof]]) kinetic += (dof_armature[dof] * qvel[dof] ** 2) / 2;
  if (system.hasFlex) {
    // MuJoCo's energy leaves out a flex's elasticity. Its forces over its size bound that.
    const springs: Float64Array = d.qfrc_spring;
    for (let dof = 0; dof < nv; dof++) fall += Math.abs(springs[dof]) * sizes[dof_bodyid[dof]];
  }
  vitals[Diagnostic.ENERGY] += kinetic + elastic + height;
  vitals[Diagnostic.ENERGY_SCALE] += kinetic + Math.abs(elastic) + fall;
}
