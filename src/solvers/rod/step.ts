/**
 * One physics step. It is implicit (BDF2), and solved by Newton's method with all rods in one factorisation.
 *
 *   velocity  v = (move - lastMove / 3) / h'                      h' = 2h/3
 *   balance   m (move - coast) / h'² = forces at the step's end   coast = lastMove / 3 + h' (4 v_n - v_n-1) / 3 + h'² g
 */
import { Body } from "../../model/readout.ts";
import { Clock } from "../engine.ts";
import { absorbImpacts } from "./contact/impact.ts";
import { activateContacts, lineariseContacts, updateContacts } from "./contact/law.ts";
import { rememberContacts } from "./contact/memory.ts";
import { findContacts, hasStrayed } from "./contact/search.ts";
import { copyAt, POSE_SIZE } from "../../math/flat.ts";
import { addDrag } from "./drag.ts";
import type { HoldLinks } from "./hold-links.ts";
import { evaluateJoints } from "./joints.ts";
import * as Figure from "./kernel/figure.ts";
import * as Layout from "./linear/layout.ts";
import { addLoads, bookWrenches } from "./loads.ts";
import { keepYielding, startElastic, updateYielding } from "./plasticity.ts";
import { closeRings, createRingLinks } from "./rings.ts";
import { addSegmentForces, placeSegments } from "./segments.ts";
import { Scalar, Strain } from "./state.ts";
import type { RodWorld } from "./world.ts";

const { NOT_POSITIVE, SOLVED, TOO_DENSE } = Layout;
const { LAST_LENGTH, LENGTH: START_LENGTH } = Strain;
const { CORRECTION, MOTION, SCALE } = Figure;

/** A step is redone in halves at most this many times over. */
const DEEPEST_LEVEL = 6;
const TICKS = 1 << DEEPEST_LEVEL;
const MOST_ITERATIONS = 20;
/** Newton stops when no segment turns by more than this in radians; from the third iteration, by five times this. */
const TURN_TOLERANCE = 3e-3;
/** A longer correction is scaled down to this turn. */
const LARGEST_TURN = 0.5;
/** A stiff rod also iterates, up to a count, until its correction is this share of its motion. Otherwise it flutters. */
const STIFF_SHARE = 0.2;
const STIFF_ITERATIONS = 8;
/** An iterative solve need not resolve a displacement of this many radii. */
const NEGLIGIBLE_MOVE = 1e-7;
const NEGLIGIBLE_TURN = 1e-8;

const [CONVERGED, UNCONVERGED, CROSSED, UNSOLVABLE, OVERFLOWED] = [0, 1, 2, 3, 4];

/** Advances by one physics step. Any part of it that fails, or would let two things cross, is redone in halves. */
export function stepRods(world: RodWorld, holds: HoldLinks): void {
  const { state, troubles, border } = world;
  for (let tick = 0; tick < TICKS && troubles.nonFinite + troubles.overflows === 0;) {
    let level = state.scalars[Scalar.LEVEL] | 0;
    if (level > 0 && tick % (TICKS >> (level - 1)) === 0) level--;
    let outcome = attempt(world, holds, tick, level);
    while (outcome !== CONVERGED && outcome !== OVERFLOWED && level < DEEPEST_LEVEL) {
      border?.reject();
      outcome = attempt(world, holds, tick, ++level);
    }
    if (outcome === UNCONVERGED) troubles.unconverged++;
    if (outcome === CROSSED) troubles.tunnels++;
    if (outcome === UNSOLVABLE) troubles.nonFinite++;
    else if (outcome === OVERFLOWED) troubles.overflows++;
    else commit(world, holds);
    tick += TICKS >> level;
  }
}

function attempt(world: RodWorld, holds: HoldLinks, tick: number, level: number): number {
  setLevel(world, level);
  moveBodies(world, tick);
  predict(world);
  holds.guide();
  placeSegments(world);
  world.system.clearLinks();
  holds.create();
  createRingLinks(world);
  startElastic(world);
  world.contacts.begin();
  findContacts(world);
  return minimise(world, holds);
}

/**
 * Sets the step's length, and respaces the history if that has changed. A shorter step reads the parabola through
 * the old history. A longer one only carries the last velocity on, since a parabola would magnify an impact.
 */
function setLevel({ model, state, work }: RodWorld, level: number): void {
  const { scalars, velocity, lastVelocity, lastMove, strains } = state;
  work.setStep(model, level);
  if (level === scalars[Scalar.LEVEL]) return;
  const ratio = (1 << scalars[Scalar.LEVEL]) / (1 << level);
  scalars[Scalar.LEVEL] = level;
  for (let i = 0; i < velocity.length; i++) {
    if (ratio > 1) lastMove[i] *= ratio;
    else {
      lastMove[i] = (1 - ratio) * work.step * velocity[i] + ratio * ratio * lastMove[i];
      lastVelocity[i] = velocity[i] - ratio * (velocity[i] - lastVelocity[i]);
    }
  }
  for (let at = 0; at < strains.length; at += 4) {
    const length = strains[at + START_LENGTH];
    strains[at + LAST_LENGTH] = length - ratio * (length - strains[at + LAST_LENGTH]);
  }
}

/** Puts every body at its pose for the end of the step. */
function moveBodies({ model, inputs, kinematic, state, work, border }: RodWorld, tick: number): void {
  const { clock } = inputs;
  const now = clock[Clock.NOW];
  copyAt(work.poses, 0, state.poses, 0, state.poses.length);
  clock[Clock.NOW] = now + (tick * model.dt) / (TICKS * model.substeps);
  border?.predict(work);
  clock[Clock.SAMPLE] = clock[Clock.NOW] + work.step;
  clock[Clock.NOW] = now;
  if (kinematic.length > 0) inputs.sample();
  for (let i = 0; i < kinematic.length; i++) {
    copyAt(work.poses, POSE_SIZE * kinematic[i], inputs.bodies, Body.SIZE * kinematic[i] + Body.POS, POSE_SIZE);
  }
}

function predict({ structure: { rodStart }, properties, contacts, kernel }: RodWorld): void {
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    kernel.predict(rodStart[rod], rodStart[rod + 1] - 1, properties.stiff[rod], contacts.remembered > 0 ? 1 : 0);
  }
}

function minimise(world: RodWorld, holds: HoldLinks): number {
  const { work, contacts } = world;
  work.softens = true;
  work.iteration = 0;
  const speed = (NEGLIGIBLE_MOVE * world.structure.thinnest) / work.effectiveStep;
  world.system.negligible[0] = world.properties.totalMass * speed * speed;
  if (contacts.searches) work.guess.set(work.move);
  activateContacts(world, 0);
  for (;;) {
    if (contacts.overflowed) return OVERFLOWED;
    let status = solve(world, holds);
    if (status === NOT_POSITIVE && work.softens) {
      work.softens = false;
      status = solve(world, holds);
    }
    if (status === NOT_POSITIVE) return UNSOLVABLE;
    if (status === TOO_DENSE) return OVERFLOWED;
    work.iteration++;
    let settled = correct(world) && status === SOLVED;
    if (!(work.correction < Infinity)) return UNSOLVABLE;
    placeSegments(world);
    if (!holds.update()) settled = false;
    if (!updateContacts(world)) settled = false;
    if (world.yielding.length > 0) {
      evaluateJoints(world);
      if (!updateYielding(world)) settled = false;
    }

    // Contacts are only ever added within a step: a list that is rebuilt makes Newton's method cycle.
    const last = work.iteration === MOST_ITERATIONS;
    if (hasStrayed(world) || ((settled || last) && contacts.narrowEscapes > 0)) {
      const known = contacts.count;
      findContacts(world);
      if (activateContacts(world, known)) settled = false;
    }
    if (settled || last) return contacts.crossings > 0 ? CROSSED : settled ? CONVERGED : UNCONVERGED;
  }
}

function solve(world: RodWorld, holds: HoldLinks): number {
  evaluateJoints(world);
  closeRings(world);
  addSegmentForces(world);
  addLoads(world);
  addDrag(world);
  holds.linearise();
  lineariseContacts(world);
  world.border?.assemble(world.system, world.work);
  return world.system.solve();
}

/** Applies the solution, and says whether it was small enough to stop. */
function correct({ structure, properties, work, system, border, tolerance, kernel }: RodWorld): boolean {
  const { rodStart } = structure;
  const { figures } = work;
  let largest = 0;
  let quiet = true;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const stiff = work.iteration < STIFF_ITERATIONS ? properties.stiff[rod] : 0;
    kernel.measureCorrection(rodStart[rod], rodStart[rod + 1] - 1, stiff);
    const own = figures[CORRECTION];
    if (stiff && own > STIFF_SHARE * STIFF_SHARE * figures[MOTION] + NEGLIGIBLE_TURN * NEGLIGIBLE_TURN) quiet = false;
    if (own > properties.harmlessTurn[rod] * properties.harmlessTurn[rod]) quiet = false;
    largest = Math.max(largest, own);
  }
  work.correction = Math.sqrt(largest);
  figures[SCALE] = work.scale = Math.min(1, LARGEST_TURN / work.correction);
  kernel.applyCorrection(structure.nodes);
  border?.correct(system, work);
  return quiet && work.correction < tolerance * TURN_TOLERANCE * (work.iteration < 3 ? 1 : 5);
}

function commit(world: RodWorld, holds: HoldLinks): void {
  const { state, work } = world;
  world.kernel.commitNodes(world.structure.nodes);
  copyAt(state.poses, 0, work.poses, 0, work.poses.length);
  holds.commit();
  keepYielding(world);
  bookWrenches(world);
  world.border?.accept();
  absorbImpacts(world);
  rememberContacts(world);
}
