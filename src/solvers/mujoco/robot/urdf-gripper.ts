/**
 * Gives a URDF's gripper a drive that it can grip with. Many files were only ever used for planning, and have an effort
 * such as 1000 N m on a finger, which would crush anything. This works on the MJCF, where the shapes have sizes.
 */
import type { Element } from "@xmldom/xmldom";
import { child, children, descendants } from "../xml.ts";
import { nameOf } from "./urdf-parts.ts";

/** Nothing on a finger is further than this from its joint, in metres. */
const LONGEST_FINGER = 0.3;
/** The force of each of two fingers, in N: more than electric grippers have, and what takes its place. */
const Pinch = { IMPLAUSIBLE: 300, DEFAULT: 50 } as const;
/**
 * The inertia of a geared motor for each unit of its effort, in s²/rad or s²/m. With it a default servo, of 100 rad/s,
 * reaches that effort within 0.03 rad or 1 mm, and so holds a thin cable firmly.
 */
const GEARING = { hinge: 1 / (0.03 * 100 ** 2), slide: 1 / (0.001 * 100 ** 2) };

const listOf = (element: Element | undefined, attribute: string): number[] =>
  element?.getAttribute(attribute)?.split(" ").map(Number) ?? [];
const lengthOf = (element: Element, attribute: string): number => Math.hypot(...listOf(element, attribute));

/** How far the shapes that a body carries can be from its origin. It is -Infinity without any. */
function reachOf(body: Element, meshes: Map<string, Element>): number {
  const own = children(body, "geom").map((geom) => {
    const vertices = listOf(meshes.get(geom.getAttribute("mesh") ?? ""), "vertex");
    let radius = lengthOf(geom, "size");
    for (let i = 0; i < vertices.length; i += 3) radius = Math.max(radius, Math.hypot(...vertices.slice(i, i + 3)));
    return lengthOf(geom, "pos") + radius;
  });
  return Math.max(...own, ...children(body, "body").map((next) => lengthOf(next, "pos") + reachOf(next, meshes)));
}

/** A gripper is a joint that another in a separate branch mimics, where all of them carry only short fingers. */
export function driveGrippers(mjcf: Element, notes: string[]): void {
  const named = (section: string, kind: string): Map<string, Element> =>
    new Map(children(mjcf, section).flatMap((all) => descendants(all, kind).map((one) => [nameOf(one), one] as const)));
  const [joints, meshes] = [named("worldbody", "joint"), named("asset", "mesh")];
  const ties = children(child(mjcf, "equality"));
  const bodyOf = (joint: Element): Element => joint.parentNode as Element;
  for (const [name, leader] of joints) {
    const followers = ties
      .filter((tie) => tie.getAttribute("joint2") === name)
      .map((tie) => ({
        joint: joints.get(tie.getAttribute("joint1") ?? "") as Element,
        ratio: listOf(tie, "polycoef")[1],
      }));
    const members = [{ joint: leader, ratio: 1 }, ...followers].filter(({ ratio }) => ratio !== 0);
    if (members.length < 2) continue;
    const fingers = members.map(({ joint }) => bodyOf(joint)).filter((body) => reachOf(body, meshes) > 0);
    const opposed = fingers.some((a) => fingers.some((b) => !a.contains(b) && !b.contains(a)));
    const reach = Math.max(...fingers.map((body) => reachOf(body, meshes)));
    const kind = leader.getAttribute("type") === "slide" ? "slide" : "hinge";
    // Two fingers, each of which presses at about half its reach.
    const leverage = kind === "slide" ? 2 : reach;
    const [, stated = 0] = listOf(leader, "actuatorfrcrange");
    if (!opposed || reach > LONGEST_FINGER || stated <= Pinch.IMPLAUSIBLE * leverage) continue;
    const effort = Number((Pinch.DEFAULT * leverage).toPrecision(2));
    const inertia = Number((GEARING[kind] * effort).toPrecision(2));
    leader.setAttribute("actuatorfrcrange", `${-effort} ${effort}`);
    // A mimic constraint is as stiff as its lighter joint is heavy, so each joint takes a share.
    for (const { joint, ratio } of members) joint.setAttribute("armature", `${inertia / members.length / ratio ** 2}`);
    const [force, mass] = kind === "slide" ? ["N", "kg"] : ["N m", "kg m²"];
    notes.push(
      `the effort of ${stated} ${force} on the gripper's joint "${name}" would crush what it holds, so it gets a motor ` +
        `of ${effort} ${force} with an inertia of ${inertia} ${mass}; max_effort and kp in servos give another force`,
    );
  }
}
