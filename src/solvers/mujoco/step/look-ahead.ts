/**
 * Makes a chain's links meet, a step early, whatever they could reach within the step.
 *
 * MuJoCo foresees an impact only for a geom that is fast for its own size, so it misses a large box that falls on a thin
 * wire, and what it foresees has a fictitious distance. A margin as wide as the step's travel gives true ones.
 */
import { touchesScene } from "../compose/tune.ts";
import type { System } from "../system.ts";
import { GeomType, JointType } from "../wasm/enums.ts";

/** A travel under this fraction of the thinnest part's half thickness needs no margin. */
const HARMLESS_TRAVEL = 0.2;

/** Room for a link that its neighbours speed up within the step. */
const SPEED_ALLOWANCE = 1.5;

/** The widest margin, in mean link lengths. It bounds the contacts between a chain's own links. */
const WIDEST = 2;

/** For each of MuJoCo's bodies, the half thickness of its thickest geom in metres. */
export function halfThickness({
  arrays: { geom_bodyid, geom_type, geom_aabb },
  nbody,
  model,
  ids,
}: System): Float64Array {
  const thickness = new Float64Array(nbody);
  geom_bodyid.forEach((body, geom) => {
    const unbounded = geom_type[geom] === GeomType.PLANE || geom_type[geom] === GeomType.HEIGHT_FIELD;
    const own = unbounded ? Infinity : Math.min(...geom_aabb.subarray(6 * geom + 3, 6 * geom + 6));
    thickness[body] = Math.max(thickness[body], own);
  });
  // The parts of a surface may be far thinner than what they stand for.
  for (const { geometry, body } of model.shapes)
    if (geometry.kind === "surface" && ids.body[body] >= 0) thickness[ids.body[body]] = Infinity;
  return thickness;
}

/** For each geom, the index of the rod that it is a link of, or -1. */
export function geomRods({ model, ids }: System): Int32Array {
  return ids.geomObject.map((object) => model.rods.findIndex((rod) => rod.object === object));
}

/** The geoms that a rod can touch. */
export function solidGeoms(system: System): number[] {
  return [...system.ids.geomObject.keys()].filter((geom) => touchesScene(system, geom));
}

/** For each degree of freedom, the most that a unit of it moves any geom: 1 for a slide, and a length in m for a turn. */
export function levers({ arrays: a, nbody }: System): Float64Array {
  const size = (vectors: Float64Array, index: number): number =>
    Math.hypot(...vectors.subarray(3 * index, 3 * index + 3));
  const reach = new Float64Array(nbody);
  a.geom_bodyid.forEach(
    (body, geom) => (reach[body] = Math.max(reach[body], size(a.geom_pos, geom) + a.geom_rbound[geom])),
  );
  for (let body = nbody - 1; body > 0; body--) {
    const parent = a.body_parentid[body];
    reach[parent] = Math.max(reach[parent], size(a.body_pos, body) + reach[body]);
  }
  return Float64Array.from(a.dof_jntid, (joint, dof) => {
    const type = a.jnt_type[joint];
    const slides = type === JointType.SLIDE || (type === JointType.FREE && dof < a.jnt_dofadr[joint] + 3);
    return slides ? 1 : size(a.jnt_pos, joint) + reach[a.dof_bodyid[dof]];
  });
}

export class LookAhead {
  /** Whether everything moves so slowly in this step that nothing was widened. */
  calm = true;
  /** Each geom's added margin in this step, in metres. */
  readonly margins: Float64Array;
  readonly #system: System;
  readonly #links: number[];
  readonly #movers: number[];
  /** By geom, in metres. */
  readonly #widest: Float64Array;
  readonly #travel: Float64Array;
  readonly #harmless: number;
  /** By geom, its body's margin while this step has widened it. */
  readonly #keptMargins: Float64Array;
  readonly #levers: Float64Array;

  constructor(system: System) {
    const { model, ids, arrays } = system;
    const { geom_bodyid } = arrays;
    const [rods, solids, thickness] = [geomRods(system), solidGeoms(system), halfThickness(system)];
    this.#system = system;
    this.#links = solids.filter((geom) => rods[geom] >= 0);
    this.#movers = solids.filter((geom) => rods[geom] < 0 && ids.lastDof[geom_bodyid[geom]] >= 0);
    this.#widest = Float64Array.from(rods, (rod) =>
      rod < 0 ? 0 : (WIDEST * model.rods[rod].length) / model.rods[rod].segments,
    );
    this.#harmless =
      HARMLESS_TRAVEL * solids.reduce((least, geom) => Math.min(least, thickness[geom_bodyid[geom]]), Infinity);
    this.#levers = levers(system);
    this.margins = new Float64Array(rods.length);
    this.#travel = new Float64Array(rods.length);
    this.#keptMargins = new Float64Array(rods.length);
  }

  /** Call it before `mj_step1`. */
  widen(): void {
    const { mj, m, d, nv, timeStep, arrays } = this.#system;
    let speed = 0;
    for (let dof = 0; dof < nv; dof++) speed += Math.abs(arrays.qvel[dof]) * this.#levers[dof];
    if (!(speed * timeStep > this.#harmless)) return;
    mj.mj_kinematics(m, d);
    mj.mj_comPos(m, d);
    mj.mj_comVel(m, d);
    const { geom_margin, body_margin, geom_bodyid } = this.#system.arrays;
    this.calm = false;
    let fastest = 0;
    for (const geom of this.#movers) {
      measureTravel(this.#system, geom, this.#travel);
      fastest = Math.max(fastest, this.#travel[geom]);
    }
    for (const geom of this.#links) {
      measureTravel(this.#system, geom, this.#travel);
      const travel = this.#travel[geom] + fastest;
      const margin = travel > this.#harmless ? Math.min(SPEED_ALLOWANCE * travel, this.#widest[geom]) : 0;
      this.#keptMargins[geom] = body_margin[geom_bodyid[geom]];
      body_margin[geom_bodyid[geom]] += geom_margin[geom] = this.margins[geom] = margin;
    }
  }

  /** Puts the model back as it was, also after a solve that threw. */
  narrow(): void {
    if (this.calm) return;
    this.calm = true;
    const { geom_margin, body_margin, geom_bodyid } = this.#system.arrays;
    for (const geom of this.#links) {
      geom_margin[geom] = this.margins[geom] = 0;
      body_margin[geom_bodyid[geom]] = this.#keptMargins[geom];
    }
  }
}

/** Writes to `travels` a bound on how far a geom's surface moves in the step. A capsule's spin about its own axis moves none of it. */
export function measureTravel({ timeStep, arrays }: System, geom: number, travels: Float64Array): void {
  const { cvel, geom_xpos, geom_xmat, geom_type, geom_rbound, geom_bodyid, body_rootid, subtree_com } = arrays;
  const spin = 6 * geom_bodyid[geom];
  const centre = 3 * body_rootid[geom_bodyid[geom]];
  let speed = 0;
  let turn = 0;
  let axial = 0;
  for (let k = 0; k < 3; k++) {
    const i = (k + 1) % 3;
    const j = (k + 2) % 3;
    const swept =
      cvel[spin + i] * (geom_xpos[3 * geom + j] - subtree_com[centre + j]) -
      cvel[spin + j] * (geom_xpos[3 * geom + i] - subtree_com[centre + i]);
    speed += (cvel[spin + 3 + k] + swept) ** 2;
    turn += cvel[spin + k] ** 2;
    axial += cvel[spin + k] * geom_xmat[9 * geom + 3 * k + 2];
  }
  if (geom_type[geom] === GeomType.CAPSULE) turn = Math.max(0, turn - axial ** 2);
  travels[geom] = timeStep * (Math.sqrt(speed) + Math.sqrt(turn) * geom_rbound[geom]);
}
