/** Lifts the cables out of a file. MuJoCo compiles it with their links in place, and so works out frames and anchors. */
import type { Element } from "@xmldom/xmldom";
import type { CableDescription } from "../../../../model/robot/cable.ts";
import { JointType, ObjectType } from "../../wasm/enums.ts";
import { Instance } from "../../wasm/instance.ts";
import { guarded, loadMujoco, type Files } from "../../wasm/module.ts";
import { append, children, remove, serialize, tag } from "../../xml.ts";
import { nameOf, type FoundCable } from "./found.ts";
import { holdsOf, poseOf } from "./holds.ts";
import { centreLine, rodOptions, type Link } from "./section.ts";

const SETTINGS = tag("compiler", { discardvisual: false, fusestatic: false }) + tag("size", { memory: "64M" });

function linksOf(probe: Instance, { links }: FoundCable): Link[] {
  const geoms = Int32Array.from(probe.m.body_geomadr);
  return links.map((link) => {
    const body = probe.id(ObjectType.BODY, nameOf(link));
    return { ...poseOf(probe, body), body, geom: geoms[body], joint: probe.arrays.body_jntadr[body] };
  });
}

function describeCable(probe: Instance, cable: FoundCable): CableDescription {
  const links = linksOf(probe, cable);
  const points = centreLine(probe, cable, links);
  const options = rodOptions(probe, cable, links, points);
  const slippery = probe.arrays.geom_condim[links[0].geom] === 1;
  const { name, label, notes } = cable;
  return { name, label, points, options, slippery, ...holdsOf(probe, cable, links, points), notes };
}

/** Cuts the coordinates of the cables' joints, and the controls of their motors, out of every keyframe. */
function cutKeyframes(root: Element, probe: Instance, cables: FoundCable[]): void {
  const keys = children(root, "keyframe").flatMap((section) => children(section, "key"));
  const a = probe.arrays;
  const joints = cables.flatMap((cable) => linksOf(probe, cable)).flatMap(({ joint }) => (joint < 0 ? [] : joint));
  const spans = (starts: Int32Array, ball: number): number[] =>
    joints.flatMap((joint) =>
      Array.from({ length: a.jnt_type[joint] === JointType.FREE ? ball + 3 : ball }, (_, i) => starts[joint] + i),
    );
  const motors = cables.flatMap((cable) => cable.motors).map((motor) => probe.id(ObjectType.ACTUATOR, nameOf(motor)));
  const cuts = {
    qpos: new Set(spans(a.jnt_qposadr, 4)),
    qvel: new Set(spans(a.jnt_dofadr, 3)),
    ctrl: new Set(motors.map((motor) => a.actuator_ctrladr[motor])),
    act: new Set(motors.map((motor) => a.actuator_actadr[motor])),
  };
  for (const key of keys) {
    for (const [name, cut] of Object.entries(cuts)) {
      const kept = (key.getAttribute(name)?.match(/\S+/g) ?? []).filter((_, i) => !cut.has(i));
      if (kept.length > 0) key.setAttribute(name, kept.join(" "));
      else key.removeAttribute(name);
    }
  }
  if (keys.length > 0) for (const { notes } of cables) notes.push("the file's keyframes do not shape or move it");
}

/**
 * A cable that is held in two places closes a loop, whose joints an added servo would fight. A constraint that is never
 * active keeps that loop in the file. A free body is joined to nothing, so a cable that ends on one closes none.
 */
function markLoops(root: Element, probe: Instance, { holds }: CableDescription): void {
  const { body_jntadr, jnt_type } = probe.arrays;
  const isFree = (name: string): boolean =>
    jnt_type[body_jntadr[probe.m.body_rootid[probe.id(ObjectType.BODY, name)]]] === JointType.FREE;
  const holders = new Set(holds.filter(({ active }) => active).map(({ link }) => link ?? "world"));
  const [body1, ...others] = [...holders].filter((name) => !isFree(name));
  for (const body2 of others) {
    append(root, tag("equality", {}, tag("connect", { body1, body2, anchor: [0, 0, 0], active: false })));
  }
}

/** Removes what `findCables` found from `root`, which must be ready to compile with `files`, and describes it. */
export async function liftCables(root: Element, cables: FoundCable[], files: Files): Promise<CableDescription[]> {
  const probe = new Instance(await loadMujoco(), serialize(root).replace(/<\/mujoco>$/, `${SETTINGS}$&`), files);
  try {
    guarded(probe.mj, () => probe.mj.mj_kinematics(probe.m, probe.d));
    const descriptions = cables.map((cable) => describeCable(probe, cable));
    cutKeyframes(root, probe, cables);
    remove(cables.flatMap(({ links, equalities, motors }) => [...links, ...equalities, ...motors]));
    for (const description of descriptions) markLoops(root, probe, description);
    return descriptions;
  } finally {
    probe.close();
  }
}
