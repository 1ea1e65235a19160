/** One world's masses, springs and dampers, from the model and that world's parameters. */
import { Param } from "../../model/params.ts";
import type { RodModel } from "../../model/types.ts";
import * as Property from "./kernel/property.ts";
import type { Structure } from "./structure.ts";

export { Property };

/** The least contact stiffness, in N/m for each metre in contact: 4.2 N on a 20 mm pad sinks it 10.5 µm. */
const CONTACT_MODULUS = 2e7;
/** A rod of a stiffer material has this share of its Young's modulus instead. */
const CONTACT_SHARE_OF_YOUNGS = 0.01;
const HARMLESS_ENERGY = 1e-4;
/** Twist has no meaning at a bend of π, so the stop always comes before it. */
const LARGEST_STOP_ANGLE = 2.9;

export class Properties {
  readonly values: Float64Array;
  /** For each rod, whether its joints need their two bend components: it is curved at rest, flat, or can yield. */
  readonly oriented: Uint8Array;
  /** For each rod, whether bending outweighs inertia within one step. Such a rod needs a more exact solve. */
  readonly stiff: Uint8Array;
  /** For each rod, the largest last correction, in radians, whose second-order error stores no energy to speak of. */
  readonly harmlessTurn: Float64Array;
  totalMass = 0.5;
  private readonly structure: Structure;
  private readonly step: number;

  constructor(
    structure: Structure,
    step: number,
    values: Float64Array = new Float64Array(Property.SIZE * structure.nodes),
  ) {
    this.structure = structure;
    this.step = step;
    this.values = values;
    this.harmlessTurn = new Float64Array(structure.rods.length);
    this.stiff = new Uint8Array(structure.rods.length);
    this.oriented = Uint8Array.from(structure.rods, (rod) =>
      Number(
        rod.plastic !== undefined ||
          rod.restBend.some((bend) => bend !== 0) ||
          rod.EIx.some((value, i) => value !== rod.EIy[i]),
      ),
    );
  }

  /** `rigid` marks the segments that a weld holds over their whole length, which add no give to their joints. */
  update(params: Float64Array, rigid: Uint8Array): void {
    this.values.fill(0);
    this.totalMass = 0;
    this.structure.rods.forEach((rod, index) => {
      const own = params.subarray(Param.SIZE * rod.object);
      const first = this.structure.rodStart[index];
      this.setSegments(rod, first, own);
      this.stiff[index] = 0;
      for (let joint = 1; joint <= rod.builtTwist.length; joint++) this.setJoint(index, joint, own, rigid);
      for (let i = 0; i < rod.segments; i++) {
        const joint = first + (i + 1 < rod.segments ? i + 1 : i);
        this.values[Property.SIZE * (first + i) + Property.BRACING] =
          this.values[Property.SIZE * joint + Property.BEND_X];
      }
      this.values[Property.SIZE * (first + rod.segments) + Property.SEAM_TWIST] = rod.seamTwist;
      this.setHarmlessTurn(index);
    });
  }

  /** A turn ε leaves strains of about ε², and so the energy K ε⁴ / 2. That is held against a fall by the rod's length. */
  private setHarmlessTurn(index: number): void {
    const { values } = this;
    const { rodStart, restLength, rods } = this.structure;
    let [mass, stiffness] = [0, 0];
    for (let node = rodStart[index]; node < rodStart[index + 1]; node++) {
      const at = Property.SIZE * node;
      mass += values[at + Property.MASS];
      stiffness +=
        (values[at + Property.STRETCH] * restLength[node] * restLength[node]) / 4 + values[at + Property.BEND_Y];
    }
    this.harmlessTurn[index] = Math.sqrt(
      Math.sqrt((2 * HARMLESS_ENERGY * mass * 9.81 * rods[index].length) / stiffness),
    );
  }

  private setSegments(rod: RodModel, first: number, params: Float64Array): void {
    const { values } = this;
    for (let i = 0; i < rod.segments; i++) {
      const at = Property.SIZE * (first + i);
      const length = rod.restLength[i];
      const radius = rod.radius[i];
      const mass = params[Param.MASS_SCALE] * rod.massPerLength[i] * length;
      const youngs = (4 * params[Param.BEND_SCALE] * rod.EIx[i]) / (Math.PI * radius * radius * radius * radius);
      this.totalMass += mass;
      values[at + Property.MASS] += mass / 2;
      values[at + Property.SIZE + Property.MASS] = mass / 2;
      values[at + Property.SPIN_INERTIA] = (mass * radius * radius) / 2;
      values[at + Property.STRETCH] = (params[Param.STRETCH_SCALE] * rod.EA[i]) / length;
      values[at + Property.STRETCH_DAMPING] = (params[Param.STRETCH_DAMPING_SCALE] * rod.stretchDamping[i]) / length;
      values[at + Property.CONTACT] = Math.max(CONTACT_MODULUS, CONTACT_SHARE_OF_YOUNGS * youngs);
    }
    const end = Property.SIZE * (first + rod.segments);
    const tipMass = params[Param.TIP_MASS];
    const tipInertia = 0.4 * tipMass * rod.tipRadius * rod.tipRadius;
    this.totalMass += tipMass;
    values[end + Property.MASS] += tipMass;
    values[end + Property.TIP_INERTIA] = tipInertia;
    values[end - Property.SIZE + Property.SPIN_INERTIA] += tipInertia;
    values[end + Property.CONTACT] = values[end - Property.SIZE + Property.CONTACT];
    // The last node's spin belongs to no segment; any inertia keeps it at zero.
    values[end + Property.SPIN_INERTIA] = 1;
  }

  /** A joint carries half of each neighbour, but the whole of an end segment, so the joints' lengths sum to L. */
  private setJoint(index: number, joint: number, params: Float64Array, rigid: Uint8Array): void {
    const { values, step } = this;
    const rod = this.structure.rods[index];
    const node = this.structure.rodStart[index] + joint;
    const [a, b] = [joint - 1, joint % rod.segments];
    const carried = (own: number, other: number): number => {
      if (rigid[node - joint + own] > rigid[node - joint + other]) return 0;
      return rod.restLength[own] * (!rod.closed && (own === 0 || own === rod.segments - 1) ? 1 : 0.5);
    };
    const [lengthA, lengthB] = [carried(a, b), carried(b, a)];
    const inSeries = (rigidity: Float64Array): number =>
      rigidity[a] > 0 && rigidity[b] > 0 ? 1 / (lengthA / rigidity[a] + lengthB / rigidity[b]) : 0;

    const at = Property.SIZE * node;
    values[at + Property.BEND_X] = params[Param.BEND_SCALE] * inSeries(rod.EIx);
    values[at + Property.BEND_Y] = params[Param.BEND_SCALE] * inSeries(rod.EIy);
    values[at + Property.TWIST] = params[Param.TWIST_SCALE] * inSeries(rod.GJ);
    values[at + Property.BEND_DAMPING] = params[Param.BEND_DAMPING_SCALE] * inSeries(rod.bendDamping);
    values[at + Property.TWIST_DAMPING] = params[Param.TWIST_DAMPING_SCALE] * inSeries(rod.twistDamping);
    const restX = (values[at + Property.REST_BEND] = rod.restBend[2 * a]);
    const restY = (values[at + Property.REST_BEND + 1] = rod.restBend[2 * a + 1]);

    if (rod.plastic) {
      const { yieldStrain, hardening, shear } = rod.plastic;
      const yieldMoment = (i: number): number => (rod.EIx[i] * yieldStrain[i]) / rod.radius[i];
      const weaker = lengthB === 0 || (lengthA > 0 && yieldMoment(a) <= yieldMoment(b)) ? a : b;
      const yieldTorque = (Math.sqrt(3) * rod.GJ[weaker] * yieldStrain[weaker]) / (shear[weaker] * rod.radius[weaker]);
      values[at + Property.YIELD_BEND] = yieldMoment(weaker) / values[at + Property.BEND_X];
      values[at + Property.YIELD_TWIST] = yieldTorque / values[at + Property.TWIST];
      values[at + Property.HARDENING] = hardening[weaker];
      values[at + Property.SHEAR] = shear[weaker];
    }

    const spacing = (rod.restLength[a] + rod.restLength[b]) / 2;
    const radius = Math.min(rod.radius[a], rod.radius[b]);
    const meeting = Math.min(2 * Math.atan(spacing / (2 * radius)), LARGEST_STOP_ANGLE);
    values[at + Property.STOP_ANGLE] = Math.max(meeting, Math.sqrt(restX * restX + restY * restY));
    values[at + Property.STOP_STIFFNESS] = rod.selfContact
      ? 0.1 * values[at + Property.CONTACT] * radius * radius * radius
      : 0;
    const spring = Math.max(values[at + Property.BEND_X], values[at + Property.BEND_Y], values[at + Property.TWIST]);
    if (spring * step * step > values[at + Property.MASS] * spacing * spacing) this.stiff[index] = 1;
  }
}
