/** The checks of junctions and of held bodies. */
import { SceneError } from "../../base/errors.ts";
import { mayBeCable } from "../../model/robot/cable.ts";
import { findObject } from "../../model/spec/roster.ts";
import { carrierOf, fractionOf, isRigid, isShape, labelOf, objectNamed } from "../../model/spec/spec.ts";
import type { AttachmentSpec, SceneSpec } from "../../model/spec/spec.ts";
import { checkBody } from "./checks.ts";

function refuse({ name }: AttachmentSpec, field: string, problem: string, fix: string): never {
  throw new SceneError(`attachment "${name}": ${problem}.`, { field, fix });
}

/** Checks what holds a rod: the world, a body or a rod. */
export function checkHolder(spec: SceneSpec, attachment: AttachmentSpec): void {
  const { name, rod, at = 0, to = "world", to_at, length } = attachment;
  const isRod = findObject(spec, to)?.add === "rod" || (to_at !== undefined && mayBeCable(spec, to));
  if (!isRod) {
    if (to !== "world") checkBody(spec, to, `attachment "${name}"`, "to");
    if (to_at === undefined) return;
    refuse(
      attachment,
      "to_at",
      `to_at is a place on a rod, but to is "${to}"`,
      "name a rod as to, or leave to_at out.",
    );
  }
  if (to_at === undefined) {
    const fix = 'say where on it: to_at: "start", "end" or a share of the arc length from 0 to 1.';
    refuse(attachment, "to_at", `to is the rod "${to}", and to_at is missing`, fix);
  }
  if (length !== undefined) {
    refuse(attachment, "length", "a weld to a rod holds one segment, so it takes no length", "leave length out.");
  }
  if (to === rod && fractionOf(at) === fractionOf(to_at)) {
    refuse(attachment, "to_at", `at and to_at are the same point of "${rod}"`, "give two different points.");
  }
}

/** Checks an attachment of the free shape `body`. */
export function checkHeldBody(spec: SceneSpec, attachment: AttachmentSpec, body: string): void {
  const { name, to = "world" } = attachment;
  const subject = `attachment "${name}"`;
  const held = objectNamed(spec, body, subject, "body");
  if (!isShape(held) || !isRigid(held)) {
    const fix =
      held.add === "rod"
        ? "give a rod as rod, with at."
        : "name a shape without static, kinematic or parent. To fix a shape for good, give it a parent.";
    refuse(attachment, "body", `body must name a free shape, got ${labelOf(held)}`, fix);
  }
  if (to === "world") return;
  if (findObject(spec, to)?.add === "rod") {
    refuse(attachment, "to", `to is the rod "${to}"`, `turn it round: { rod: "${to}", at, to: "${body}" }.`);
  }
  checkBody(spec, to, subject, "to");
  if (carrierOf(spec, to) === held) {
    refuse(attachment, "to", `"${to}" moves with "${body}", and cannot hold it`, "name another body as to.");
  }
}
