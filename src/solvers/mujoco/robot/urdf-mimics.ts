/** A URDF's mimic joints as MJCF. In ROS a follower's value is computed from its leader's, and nothing else moves it. */
import type { Element } from "@xmldom/xmldom";
import { suggestNames } from "../../../base/suggest.ts";
import { child, tag } from "../xml.ts";
import { FileProblem } from "./problem.ts";
import { nameOf, number, ownerOf, rangeOf, RIGID, type Remarks } from "./urdf-parts.ts";

/** follower = offset + multiplier x leader. */
export interface Rule {
  leader: Element;
  multiplier: number;
  offset: number;
}

const moves = (joint: Element | undefined): joint is Element =>
  /^(revolute|continuous|prismatic)$/.test(joint?.getAttribute("type") ?? "");

/** The rule that ties a joint to the first leader of its chain, if it mimics one. */
function ruleOf(joint: Element, joints: Map<string, Element>, remarks: Remarks): Rule | undefined {
  const rule = { leader: joint, multiplier: 1, offset: 0 };
  const passed = new Set<Element>();
  for (let mimic; moves(rule.leader) && (mimic = child(rule.leader, "mimic"));) {
    const [follower, name] = [rule.leader, mimic.getAttribute("joint") ?? ""];
    const leader = joints.get(name);
    if (!moves(leader) || leader === follower) {
      const known = [...joints.values()].filter((other) => moves(other) && other !== follower).map(nameOf);
      throw new FileProblem(
        `${ownerOf(follower)} mimics "${name}", which is no other moving joint`,
        suggestNames(name, known),
      );
    }
    if (passed.add(follower).has(leader)) {
      remarks.add("joints that mimic each other in a circle get no servo, so remove one <mimic>", ownerOf(joint));
      break;
    }
    rule.offset += rule.multiplier * number(mimic, "offset", 0);
    rule.multiplier *= number(mimic, "multiplier", 1);
    rule.leader = leader;
  }
  return rule.leader === joint ? undefined : rule;
}

/** Each follower's rule. */
export function mimicRules(joints: Map<string, Element>, remarks: Remarks): Map<Element, Rule> {
  return new Map(
    [...joints.values()].flatMap((joint) => {
      const rule = ruleOf(joint, joints, remarks);
      return rule ? [[joint, rule] as const] : [];
    }),
  );
}

/** A follower's own range, unless that would stop its leader short. */
export function followerRange(joint: Element, rule: Rule, remarks: Remarks): number[] | undefined {
  const range = rangeOf(joint);
  const ends = (rangeOf(rule.leader) ?? [-Infinity, Infinity]).map((end) => rule.offset + (rule.multiplier * end || 0));
  if (!range || ends.every((end) => end >= range[0] && end <= range[1])) return range;
  remarks.add("as in ROS, a mimic joint follows its leader past its own limits", ownerOf(joint));
  return undefined;
}

export function equalityOf(joint: Element, { leader, multiplier, offset }: Rule): string {
  return tag("joint", {
    joint1: nameOf(joint),
    joint2: nameOf(leader),
    polycoef: [offset, multiplier, 0, 0, 0],
    ...RIGID,
  });
}
