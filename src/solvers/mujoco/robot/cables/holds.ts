/** What holds a cable: its first link's joint, and the equality constraints on its links. */
import type { Element } from "@xmldom/xmldom";
import { conjugate, fromWxyz, IDENTITY, quatAt, rotate } from "../../../../math/quat.ts";
import { distance, lerp, subtract, vec3At, type Vec3 } from "../../../../math/vec3.ts";
import type { CableDescription, CableHold } from "../../../../model/robot/cable.ts";
import { compose, invert, type Frame } from "../../../../model/robot/kinematics.ts";
import { arcLength } from "../../../../model/rod/discretise.ts";
import { nearestAlong } from "../../../../model/rod/nodes.ts";
import { EQUALITY_PARAMS, EqualityType, JointType, ObjectType } from "../../wasm/enums.ts";
import type { Instance } from "../../wasm/instance.ts";
import { nameOf, rounded, shown, type FoundCable } from "./found.ts";
import type { Link } from "./section.ts";

/** Offsets into a constraint's numbers. A connect has only the anchors, the first body's first. */
const Weld = { SECOND_ANCHOR: 0, FIRST_ANCHOR: 3, TURN: 6, TORQUE_SCALE: 10 } as const;

/** A frame that is fixed in a body. A constraint brings two of them together. */
interface Side extends Frame {
  body: number;
}

export function poseOf({ arrays: { xpos, xquat } }: Instance, body: number): Frame {
  return { pos: vec3At(xpos, 3 * body), quat: fromWxyz(xquat.subarray(4 * body)) };
}

function sidesOf({ m, arrays: a }: Instance, equality: number): Side[] {
  const data = a.eq_data.subarray(EQUALITY_PARAMS * equality);
  return [a.eq_obj1id[equality], a.eq_obj2id[equality]].map((id, side) => {
    if (a.eq_objtype[equality] === ObjectType.SITE) {
      return { body: m.site_bodyid[id], pos: vec3At(m.site_pos, 3 * id), quat: fromWxyz(quatAt(m.site_quat, 4 * id)) };
    }
    const unturned = { body: id, quat: quatAt(IDENTITY) };
    if (a.eq_type[equality] === EqualityType.CONNECT) return { ...unturned, pos: vec3At(data, 3 * side) };
    if (side === 1) return { ...unturned, pos: vec3At(data, Weld.SECOND_ANCHOR) };
    return { body: id, pos: vec3At(data, Weld.FIRST_ANCHOR), quat: fromWxyz(data.subarray(Weld.TURN)) };
  });
}

const linkName = (probe: Instance, body: number): string | undefined =>
  body > 0 ? probe.names("body")[body] : undefined;

function equalityHold(probe: Instance, element: Element, links: Link[], points: Vec3[], notes: string[]): CableHold {
  const id = probe.id(ObjectType.EQUALITY, nameOf(element));
  const sides = sidesOf(probe, id);
  const index = links.findIndex(({ body }) => sides.some((side) => side.body === body));
  const [own, holder] = sides[0].body === links[index].body ? sides : sides.toReversed();
  const anchor = compose(links[index], own);
  const [head, tail] = points.slice(index);
  const label = shown(element);
  const active = Boolean(probe.m.eq_active0[id]);
  if (!active) notes.push(`${label} is not active; set_attachment takes hold of the rod where it then is`);
  const hold = (joint: CableHold["joint"], fraction: number, frame: Frame): CableHold => {
    const point = lerp(head, tail, fraction);
    const at = Math.min(1, arcLength([...points.slice(0, index + 1), point]) / arcLength(points));
    return { name: nameOf(element), label, link: linkName(probe, holder.body), joint, active, at, point, frame };
  };
  if (element.tagName === "weld" && probe.arrays.eq_data[EQUALITY_PARAMS * id + Weld.TORQUE_SCALE] !== 0) {
    return hold("weld", index === 0 ? 0 : index === links.length - 1 ? 1 : 0.5, compose(holder, invert(anchor)));
  }
  const quat = conjugate(poseOf(probe, holder.body).quat);
  const frame = { quat, pos: subtract(holder.pos, rotate(quat, anchor.pos)) };
  const pivot = hold("pivot", nearestAlong(anchor.pos, head, tail), frame);
  const aside = distance(pivot.point, anchor.pos);
  if (aside > 1e-3 * distance(head, tail)) {
    notes.push(
      `the anchor of ${label} lies ${rounded(aside)} m off its link's axis, whose nearest point is held instead`,
    );
  }
  return pivot;
}

export function holdsOf(
  probe: Instance,
  { name, equalities, notes }: FoundCable,
  links: Link[],
  points: Vec3[],
): Pick<CableDescription, "holds" | "carrier"> {
  const holds = equalities.map((element) => equalityHold(probe, element, links, points, notes));
  if (holds.length > 0)
    notes.push(`${holds.map(({ label }) => label).join(", ")} holds firmly, where MuJoCo's gives a little`);
  const [{ body, joint }] = links;
  if (probe.arrays.jnt_type[joint] === JointType.FREE) {
    return { holds, carrier: holds.findIndex((hold) => hold.active && hold.joint === "weld") };
  }
  const parent = probe.arrays.body_parentid[body];
  holds.unshift({
    name: `${name}_start`,
    label: "its first link",
    link: linkName(probe, parent),
    joint: joint < 0 ? "weld" : "pivot",
    active: true,
    at: 0,
    point: points[0],
    frame: invert(poseOf(probe, parent)),
  });
  return { holds, carrier: 0 };
}
