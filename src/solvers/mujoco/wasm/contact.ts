/**
 * MuJoCo's contacts as they lie at the start of its arena. The bindings only give copies, and the friction rule and
 * the stick anchor must write to the originals.
 */
import type { MainModule } from "@mujoco/mujoco";
import { BuildError } from "../../../base/errors.ts";

/** Offsets into an mjContact, in doubles. `FRAME` holds the normal from the first geom to the second, then two tangents. */
export const Raw = {
  DIST: 0,
  POS: 1,
  FRAME: 4,
  MARGIN: 13,
  FRICTION: 14,
  SOLREF: 19,
  SLIDING_SOLREF: 21,
  SOLIMP: 23,
  SURFACE_VELOCITY: 29,
  SIZE: 40,
} as const;

/** Offsets into the same struct in 32-bit integers. `ROW` is its first constraint row, or -1 without any. */
export const RawInt = { DIM: 66, GEOM: 69, ROW: 78, SIZE: 80 } as const;

/** Offsets into each row's four gains in `efc_KBIP`. */
export const Gain = { STIFFNESS: 0, DAMPING: 1, IMPEDANCE: 2, SIZE: 4 } as const;

const BOX_ON_PLANE = `<mujoco><size memory="64K"/><option cone="elliptic"/><worldbody><geom type="plane" size="1 1 1"/>
  <body pos="0 0 0.09"><freejoint/><geom type="box" margin="0.002" size="0.1 0.1 0.1"/></body></worldbody></mujoco>`;

/** Compares the offsets with the bindings' own view of a contact. */
export function checkContactLayout(mj: MainModule): void {
  const m = mj.MjModel.from_xml_string(BOX_ON_PLANE);
  const d = new mj.MjData(m);
  mj.mj_forward(m, d);
  const copies = d.contact;
  const index = 2;
  const copy = copies.get(index);
  const { buffer, byteOffset } = d.arena as Uint8Array;
  const floats = new Float64Array(buffer, byteOffset + 8 * Raw.SIZE * index, Raw.SIZE);
  const ints = new Int32Array(buffer, floats.byteOffset, RawInt.SIZE);
  const offsetOf = (field: Float64Array): number => Raw.POS + (field.byteOffset - copy?.pos.byteOffset) / 8;
  const matches =
    copy !== undefined &&
    floats[Raw.DIST] === copy.dist &&
    floats[Raw.MARGIN] === copy.includemargin &&
    floats[Raw.POS] === copy.pos[0] &&
    offsetOf(copy.frame) === Raw.FRAME &&
    offsetOf(copy.friction) === Raw.FRICTION &&
    offsetOf(copy.solref) === Raw.SOLREF &&
    offsetOf(copy.solreffriction) === Raw.SLIDING_SOLREF &&
    offsetOf(copy.solimp) === Raw.SOLIMP &&
    offsetOf(copy.surfacevel) === Raw.SURFACE_VELOCITY &&
    2 * offsetOf(copy.geom) === RawInt.GEOM &&
    ints[RawInt.DIM] === copy.dim &&
    ints[RawInt.ROW] === copy.efc_address;
  for (const handle of [copy, copies, d, m]) handle?.delete();
  if (!matches) {
    throw new BuildError(`MuJoCo ${mj.mj_versionString()} lays out its contacts in a way this library does not know.`, {
      fix: "install exactly the version of @mujoco/mujoco that alloy-rods depends on, without an override.",
    });
  }
}
