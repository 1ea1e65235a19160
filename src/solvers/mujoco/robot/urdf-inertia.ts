/** A URDF link's `<inertial>` as MJCF. MuJoCo takes only an inertia that a real body could have, so others are mended. */
import type { Element } from "@xmldom/xmldom";
import { fromRotationVector, IDENTITY, multiply, rotate, toWxyz, type Quat } from "../../../math/quat.ts";
import { dot, scale, vec3At, type Vec3 } from "../../../math/vec3.ts";
import { child, tag } from "../xml.ts";
import { frameOf, nameOf, number, ownerOf, type Remarks } from "./urdf-parts.ts";

/** A link with a mass but no usable inertia is taken as a ball of this radius, in metres. */
const GUESSED_RADIUS = 0.03;
/** An inertia below this is none, in kg m². */
const NEGLIGIBLE = 1e-12;
/** The smallest principal moment, as a fraction of the largest. A change below this fraction is rounding. */
const THINNEST = 1e-6;

const AXES: Vec3[] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]; // prettier-ignore
const JACOBI_SWEEPS = 8;

/** Entry (i, j) of the tensor with these rows, in a frame that is turned by `turn`. */
function entryOf(rows: Vec3[], turn: Quat, i: number, j: number): number {
  return dot(rotate(turn, AXES[i]), vec3At(rows.map((row) => dot(row, rotate(turn, AXES[j])))));
}

/** The frame in which a tensor is diagonal, by Jacobi's method: each turn about an axis clears one product of inertia. */
function principalFrame(rows: Vec3[]): Quat {
  let turn: Quat = [...IDENTITY];
  for (let step = 0; step < 3 * JACOBI_SWEEPS; step++) {
    const [i, j, k] = [step % 3, (step + 1) % 3, (step + 2) % 3];
    const product = entryOf(rows, turn, i, j);
    const angle = product && Math.atan((2 * product) / (entryOf(rows, turn, i, i) - entryOf(rows, turn, j, j))) / 2;
    turn = multiply(turn, fromRotationVector(scale(AXES[k], angle)));
  }
  return turn;
}

/** Keeps the largest moment, and raises the other two in proportion until they are positive and add up to it. */
function possibleMoments(moments: number[]): number[] {
  const largest = Math.max(...moments);
  const positive = moments.map((moment) => Math.max(moment, THINNEST * largest));
  const others = positive[0] + positive[1] + positive[2] - largest;
  const growth = Math.max(1, ((1 + 1e-9) * largest) / others);
  return positive.map((moment, i) => (i === moments.indexOf(largest) ? moment : growth * moment));
}

const listed = (moments: number[]): string =>
  moments
    .map((moment) => (Math.abs(moment) < NEGLIGIBLE * Math.max(...moments) ? 0 : Number(moment.toPrecision(4))))
    .join(", ");

/** The link's `<inertial>`, or nothing if it has no mass. `guessed` collects the links whose inertia was unusable. */
export function inertialOf(link: Element, guessed: string[], remarks: Remarks): string | undefined {
  const inertial = child(link, "inertial");
  const mass = number(child(inertial, "mass"), "value", 0);
  if (mass < 0) remarks.add("a negative <mass> is taken as none", ownerOf(link));
  if (mass <= 0) return undefined;
  const { pos, turn } = frameOf(inertial);
  const [xx, yy, zz, xy, xz, yz] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"].map((entry) =>
    number(child(inertial, "inertia"), entry, 0),
  );
  const rows: Vec3[] = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]; // prettier-ignore
  const principal = principalFrame(rows);
  const moments = AXES.map((_, i) => entryOf(rows, principal, i, i));
  const largest = Math.max(...moments);
  if (!(largest > NEGLIGIBLE)) {
    guessed.push(nameOf(link));
    return tag("inertial", { pos, mass, diaginertia: Array(3).fill(0.4 * mass * GUESSED_RADIUS ** 2) });
  }
  const diaginertia = possibleMoments(moments);
  if (diaginertia.some((moment, i) => moment - moments[i] > (THINNEST / 2) * largest)) {
    remarks.add(
      `no body has the inertia of ${ownerOf(link)}, so its principal moments ${listed(moments)} become ${listed(diaginertia)} kg m²`,
    );
  }
  return tag("inertial", { pos, quat: toWxyz(multiply(turn, principal)), mass, diaginertia });
}
