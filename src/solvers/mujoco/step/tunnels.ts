/**
 * Notices what passes through a chain between two steps.
 *
 * A slow passage shows as a deep contact. One that skips those depths moves by more than the rod's radius in a step, so
 * only such pairs are followed from their old poses to their new ones, each stride as long as their distance allows.
 */
import { Diagnostic } from "../../../health/vitals.ts";
import { chainExcludes } from "../compose/chain.ts";
import type { System } from "../system.ts";
import { GeomType } from "../wasm/enums.ts";
import { geomRods, halfThickness, solidGeoms } from "./look-ahead.ts";

/** The most poses that are tried for one pair in one step. */
const MOST_STRIDES = 1000;

/** Offsets into a geom's pose: its centre, then its rotation matrix by rows. */
const Pose = { POS: 0, MATRIX: 3, SIZE: 12 } as const;

export class Tunnels {
  readonly #system: System;
  readonly #rods: Int32Array;
  readonly #thickness: Float64Array;
  /** The geoms that a link could pass through. Nothing comes out on the far side of a plane. */
  readonly #solids: number[];
  /** For each link's geom, the last link of its own chain that it does not collide with. */
  readonly #lastNeighbour: Int32Array;
  /** Each geom's pose at the last look and at this one. */
  #before: Float64Array;
  #after: Float64Array;
  /** By geom, in metres: how far its centre has moved, and how much farther its turn has moved its surface. */
  readonly #shift: Float64Array;
  readonly #swing: Float64Array;
  /** One number: the part of the step at which a pair is being tried. */
  readonly #phase = new Float64Array(1);
  #watching = false;
  /** The first two geoms that passed through each other since the last report. */
  #crossed: [number, number] | undefined;

  constructor(system: System) {
    const { model, ids, arrays } = system;
    this.#system = system;
    const rods = (this.#rods = geomRods(system));
    this.#thickness = halfThickness(system);
    this.#solids = solidGeoms(system).filter((geom) => arrays.geom_type[geom] > GeomType.HEIGHT_FIELD);
    this.#lastNeighbour = Int32Array.from(rods.keys());
    for (const { rod } of ids.chains) {
      const first = rods.indexOf(rod);
      for (const [i, j] of chainExcludes(model.rods[rod])) this.#lastNeighbour[first + i] = first + j;
    }
    this.#before = new Float64Array(Pose.SIZE * rods.length);
    this.#after = new Float64Array(Pose.SIZE * rods.length);
    this.#shift = new Float64Array(rods.length);
    this.#swing = new Float64Array(rods.length);
  }

  /** Checks the motion since the last look. Call it at the start of each step, with the geoms' poses up to date. */
  look(): void {
    const { geom_xpos, geom_xmat, geom_size } = this.#system.arrays;
    const after = this.#before;
    this.#before = this.#after;
    this.#after = after;
    for (const geom of this.#solids) {
      for (let k = 0; k < 3; k++) after[Pose.SIZE * geom + Pose.POS + k] = geom_xpos[3 * geom + k];
      for (let k = 0; k < 9; k++) after[Pose.SIZE * geom + Pose.MATRIX + k] = geom_xmat[9 * geom + k];
    }
    const watching = this.#watching;
    this.#watching = true;
    if (!watching) return;
    let farthest = 0;
    for (const geom of this.#solids) {
      this.#measureMotion(geom);
      farthest = Math.max(farthest, this.#shift[geom] + this.#swing[geom]);
    }
    for (const link of this.#solids) {
      if (this.#rods[link] < 0 || !(this.#shift[link] + this.#swing[link] + farthest > geom_size[3 * link])) continue;
      for (const other of this.#solids) {
        if (this.#rods[other] >= 0 && other <= this.#lastNeighbour[link]) continue;
        if (!this.#crossed && this.#passed(link, other)) this.#crossed = [link, other];
      }
    }
  }

  /** Checks the last step too, and adds what happened since the last report. The poses must be up to date. */
  report(vitals: Float64Array): void {
    if (this.#watching) this.look();
    if (this.#crossed) {
      vitals[Diagnostic.TUNNEL]++;
      vitals.set(
        this.#crossed.map((geom) => this.#system.ids.geomObject[geom] + 1),
        Diagnostic.CROSSED_PAIR,
      );
    }
    this.forget();
  }

  /** Call it when the poses change other than by a step. */
  forget(): void {
    this.#watching = false;
    this.#crossed = undefined;
  }

  #measureMotion(geom: number): void {
    const { geom_type, geom_rbound } = this.#system.arrays;
    const at = Pose.SIZE * geom;
    const round = geom_type[geom] === GeomType.CAPSULE || geom_type[geom] === GeomType.CYLINDER;
    let shift = 0;
    let turn = 0;
    for (let k = at + Pose.POS; k < at + Pose.MATRIX; k++) shift += (this.#after[k] - this.#before[k]) ** 2;
    // Only the z column of a round geom's matrix matters.
    for (let k = at + Pose.MATRIX + (round ? 2 : 0); k < at + Pose.SIZE; k += round ? 3 : 1) {
      turn += (this.#after[k] - this.#before[k]) ** 2;
    }
    this.#shift[geom] = Math.sqrt(shift);
    this.#swing[geom] = geom_type[geom] === GeomType.SPHERE ? 0 : Math.sqrt(turn) * geom_rbound[geom];
  }

  /** Whether a link's centre line was inside the other geom during the step, though at neither end of it. */
  #passed(link: number, other: number): boolean {
    const { mj, m, d, arrays } = this.#system;
    const { geom_rbound, geom_size, geom_bodyid } = arrays;
    let apart = 0;
    let moved = 0;
    for (let k = 0; k < 3; k++) {
      const offset = this.#after[Pose.SIZE * link + k] - this.#after[Pose.SIZE * other + k];
      apart += offset ** 2;
      moved += (offset - this.#before[Pose.SIZE * link + k] + this.#before[Pose.SIZE * other + k]) ** 2;
    }
    const radius = geom_size[3 * link];
    const travel = Math.sqrt(moved) + this.#swing[link] + this.#swing[other];
    if (!(travel > radius && Math.sqrt(apart) < geom_rbound[link] + geom_rbound[other] + travel)) return false;

    if (!this.#system.collides(geom_bodyid[link], geom_bodyid[other])) return false;

    const shortest = Math.max(Math.min(radius, this.#thickness[geom_bodyid[other]]) / travel, 1 / MOST_STRIDES);
    let passed = false;
    for (let phase = 1; phase >= 0;) {
      this.#phase[0] = phase;
      this.#place(link);
      this.#place(other);
      const clearance = radius + mj.mj_geomDistance(m, d, link, other, travel, null);
      if (clearance < 0) {
        // At either end this is a deep contact, which has flags of its own.
        passed = phase > 0 && phase < 1;
        if (!passed) break;
      }
      if (phase === 0 || (!passed && clearance > phase * travel)) break;
      phase = passed ? 0 : Math.max(0, phase - Math.max(clearance / travel, shortest));
    }
    this.#phase[0] = 1;
    this.#place(link);
    this.#place(other);
    return passed;
  }

  /** Puts a geom part of the way through the step. At the step's end that is exactly where it was found. */
  #place(geom: number): void {
    const { geom_xpos, geom_xmat: matrix } = this.#system.arrays;
    const left = 1 - this.#phase[0];
    const at = 9 * geom;
    for (let k = 0; k < Pose.SIZE; k++) {
      const end = this.#after[Pose.SIZE * geom + k];
      const value = left === 0 ? end : end + left * (this.#before[Pose.SIZE * geom + k] - end);
      if (k < Pose.MATRIX) geom_xpos[3 * geom + k] = value;
      else matrix[at + k - Pose.MATRIX] = value;
    }
    if (left === 0) return;
    // A blend of two rotations is not one. Keep the z axis, square x to it, and take y = z × x.
    const length = Math.sqrt(matrix[at + 2] ** 2 + matrix[at + 5] ** 2 + matrix[at + 8] ** 2);
    let along = 0;
    let squared = 0;
    for (let row = at; row < at + 9; row += 3) along += matrix[row] * (matrix[row + 2] /= length);
    for (let row = at; row < at + 9; row += 3) squared += (matrix[row] -= along * matrix[row + 2]) ** 2;
    for (let row = at; row < at + 9; row += 3) matrix[row] /= Math.sqrt(squared);
    for (let k = 0; k < 3; k++) {
      const i = at + 3 * ((k + 1) % 3);
      const j = at + 3 * ((k + 2) % 3);
      matrix[at + 3 * k + 1] = matrix[i + 2] * matrix[j] - matrix[j + 2] * matrix[i];
    }
  }
}
