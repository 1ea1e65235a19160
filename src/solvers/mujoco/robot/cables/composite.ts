/** Writes out the bodies that `<composite type="cable">` stands for in MuJoCo 3. MuJoCo 4 no longer reads it. */
import type { Element } from "@xmldom/xmldom";
import { fromWxyz, multiply, rotate, shortestArc, toWxyz, type Quat } from "../../../../math/quat.ts";
import { add, cross, norm, normalize, scale, vec3At, type Vec3 } from "../../../../math/vec3.ts";
import { chords, tangentsOf } from "../../../../model/rod/discretise.ts";
import { MAX_CABLE_LINKS } from "../../../../model/spec/limits.ts";
import { child, children, parseXml, remove, tag } from "../../xml.ts";
import { cannotConvert, type FoundCable } from "./found.ts";

/** The attributes of a composite and of its parts. `<skin>` and `<site>` only change how MuJoCo draws it. */
const ATTRIBUTES = new Map(
  Object.entries({
    composite: "type prefix count curve size vertex offset quat initial",
    geom: "type size mass density friction contype conaffinity condim group rgba material priority solmix solref solimp margin gap adhesion surfacevel",
    joint:
      "kind type axis group stiffness damping armature frictionloss limited range margin solreffix solimpfix solreflimit solimplimit solreffriction solimpfriction",
    plugin: "plugin instance",
    site: "group size material rgba",
    skin: "group inflate material rgba subgrid texcoord",
  }).map(([element, names]) => [element, names.split(" ")]),
);
const X_AXIS: Vec3 = [1, 0, 0];

/** A composite and how messages name it. */
interface Source {
  composite: Element;
  label: string;
}

function checkAttributes({ composite, label }: Source): void {
  for (const element of [composite, ...children(composite)]) {
    const known = ATTRIBUTES.get(element.tagName);
    if (!known) throw cannotConvert(label, `a composite has no <${element.tagName}>`, "remove that element");
    const stray = Array.from(element.attributes).find(({ name }) => !known.includes(name));
    if (stray) throw cannotConvert(label, `its <${element.tagName}> takes no ${stray.name}`, "remove that attribute");
  }
}

/** An attribute's numbers. `defaults` gives those that are left out, and without it there may be any count. */
function numbers(label: string, element: Element | undefined, name: string, defaults?: number[]): number[] {
  const text = element?.getAttribute(name)?.trim();
  const given = text ? text.split(/\s+/).map(Number) : [];
  if (!given.every(Number.isFinite) || given.length > (defaults?.length ?? Infinity)) {
    const wanted = defaults ? `at most ${defaults.length} finite number(s)` : "finite numbers";
    throw cannotConvert(label, `the ${name} of its <${element?.tagName}> must be ${wanted}`, "correct it");
  }
  return defaults?.map((value, i) => given[i] ?? value) ?? given;
}

function checkCount(label: string, points: number): void {
  if (Number.isInteger(points) && points >= 4 && points <= MAX_CABLE_LINKS + 1) return;
  const problem = `it must have from 4 to ${MAX_CABLE_LINKS + 1} whole points, got ${points}`;
  throw cannotConvert(label, problem, "correct its count or vertex");
}

function curvePoints({ composite, label }: Source, count: number, notes: string[]): Vec3[] {
  const [length, radius, halfTurns] = numbers(label, composite, "size", [1, 0, 0]);
  const shapes = new Map<string, (s: number) => number>([
    ["s", (s) => length * s],
    ["cos(s)", (s) => radius * Math.cos(Math.PI * halfTurns * s)],
    ["sin(s)", (s) => radius * Math.sin(Math.PI * halfTurns * s)],
    ["0", () => 0],
  ]);
  const words = (composite.getAttribute("curve")?.trim() || "0").split(/\s+/);
  if (words.length > 3 || !words.every((word) => shapes.has(word))) {
    throw cannotConvert(label, "its curve must be up to three of s, cos(s), sin(s) and 0", "correct it");
  }
  const quat = fromWxyz(numbers(label, composite, "quat", [1, 0, 0, 0]));
  if (Math.abs(Math.hypot(...quat) - 1) > 1e-3) {
    notes.push("its quat is not of unit length, which distorts the curve here as it does in MuJoCo");
  }
  return Array.from({ length: count }, (_, i) =>
    rotate(quat, vec3At([0, 1, 2].map((k) => shapes.get(words[k])?.(i / (count - 1)) ?? 0))),
  );
}

/** The ends of the links, without the composite's offset. */
function pointsOf(source: Source, notes: string[]): Vec3[] {
  const { composite, label } = source;
  const [count, ...across] = numbers(label, composite, "count", [1, 1, 1]);
  if (across.some((value) => value !== 1)) throw cannotConvert(label, 'its count must be "N 1 1"', "correct it");
  const vertex = numbers(label, composite, "vertex");
  if (vertex.length > 0 && count !== 1) throw cannotConvert(label, "it has both count and vertex", "remove one");
  checkCount(label, vertex.length / 3 || count);
  if (vertex.length === 0) return curvePoints(source, count, notes);
  if (composite.hasAttribute("quat")) notes.push("its quat does not turn a list of vertices, here or in MuJoCo");
  return Array.from({ length: vertex.length / 3 }, (_, i) => vec3At(vertex, 3 * i));
}

/**
 * Each link's orientation, with x along it. The first has z along the axis of the first bend, and the others follow it
 * without twist. If the cable starts straight, each link's comes from its own direction alone.
 */
function orientations(tangents: Vec3[]): Quat[] {
  const aimed = (tangent: Vec3): Quat =>
    tangent[0] > 0 ? shortestArc(X_AXIS, tangent) : multiply(shortestArc([-1, 0, 0], tangent), [0, 0, 1, 0]);
  const bend = cross(tangents[0], tangents[1]);
  if (norm(bend) < 1e-14) return tangents.map(aimed);
  const first = aimed(tangents[0]);
  const z = rotate(first, [0, 0, 1]);
  const roll: Quat = norm(add(z, normalize(bend))) < 1e-5 ? [...tangents[0], 0] : shortestArc(z, normalize(bend));
  let frame = multiply(roll, first);
  return tangents.map((tangent, i) => (frame = multiply(shortestArc(tangents[i - 1] ?? tangent, tangent), frame)));
}

/** The element's own values for the keys of `defaults`. The file's `<default>` classes do not reach a composite. */
function valuesOf(element: Element | undefined, defaults: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, element?.getAttribute(key) ?? value]));
}

function geomOf({ composite, label }: Source, name: string, length: number): string {
  const geom = child(composite, "geom");
  const type = geom?.getAttribute("type") ?? "sphere";
  const [radius, halfWidth, halfHeight] = numbers(label, geom, "size", [0, 0, 0]);
  const tube = Math.PI * radius ** 2 * length;
  const volume = new Map([
    ["capsule", tube + (4 / 3) * Math.PI * radius ** 3],
    ["cylinder", tube],
    ["box", 4 * halfWidth * halfHeight * length],
  ]).get(type);
  if (!volume) {
    const remedy = 'give the composite a geom such as <geom type="capsule" size="0.003"/>';
    throw cannotConvert(label, "its geom must be a capsule, a cylinder or a box, with a size", remedy);
  }
  const [density] = numbers(label, geom, "density", [1000]);
  const [mass] = numbers(label, geom, "mass", [density * volume]);
  const extent =
    type === "box"
      ? { size: [length / 2, halfWidth, halfHeight], pos: [length / 2, 0, 0] }
      : { size: radius, pos: [0, 0, 0], fromto: [0, 0, 0, length, 0, 0] };
  const surface = valuesOf(geom, { friction: "1", contype: "1", conaffinity: "1", condim: "3" });
  const looks = valuesOf(geom, { rgba: "0.5 0.5 0.5 1" });
  return tag("geom", { name, type, mass, ...extent, ...surface, ...looks });
}

function jointOf(composite: Element, name: string, type: string): string {
  const zero = { stiffness: "0", damping: "0", armature: "0", frictionloss: "0", range: "0 0" };
  const own = valuesOf(child(composite, "joint"), { ...zero, limited: "auto" });
  const values = type === "free" ? { ...zero, stiffness: own.stiffness, limited: "false" } : own;
  return type === "none" ? "" : tag("joint", { name, type, pos: [0, 0, 0], ...values });
}

/**
 * Replaces a composite with its links, under MuJoCo's names for them. They lie side by side and are not nested, since
 * they are only measured, and MuJoCo's stack is too small for a long chain.
 */
export function expandComposite(composite: Element): Pick<FoundCable, "name" | "label" | "links" | "plugin" | "notes"> {
  const [type, prefix, initial] = ["type", "prefix", "initial"].map((name) => composite.getAttribute(name) ?? "");
  const label = `<composite type="${type}"${prefix && ` prefix="${prefix}"`}>`;
  if (type !== "cable") throw cannotConvert(label, "only a cable can", 'give it type="cable"');
  const source = { composite, label };
  checkAttributes(source);
  const notes: string[] = [];
  const firstJoint = ["free", "none"].includes(initial) ? initial : "ball";
  if (initial && initial !== firstJoint) notes.push(`initial="${initial}" means a ball joint, here as in MuJoCo`);
  const points = pointsOf(source, notes);
  const lengths = chords(points);
  const empty = lengths.findIndex((length) => !(length > 1e-9));
  if (empty >= 0) throw cannotConvert(label, `its link ${empty} has no length`, "correct its curve, size or vertex");
  const offset = vec3At(numbers(label, composite, "offset", [0, 0, 0]));
  const bodies = orientations(tangentsOf(points)).map((quat, i) => {
    const end = i === 0 ? "first" : i === lengths.length - 1 ? "last" : undefined;
    const site = { name: `${prefix}S_${end}`, pos: scale(X_AXIS, i === 0 ? 0 : lengths[i]), quat: [1, 0, 0, 0] };
    return tag(
      "body",
      { name: `${prefix}B_${end ?? i}`, pos: add(offset, points[i]), quat: toWxyz(quat) },
      jointOf(composite, `${prefix}J_${end ?? i}`, i === 0 ? firstJoint : "ball"),
      geomOf(source, `${prefix}G${i}`, lengths[i]),
      end ? tag("site", site) : "",
    );
  });
  const links = children(composite.ownerDocument?.importNode(parseXml(tag("links", {}, bodies)), true));
  for (const link of links) composite.parentNode?.insertBefore(link, composite);
  remove([composite]);
  notes.push(...contactNotes(child(composite, "geom")));
  return { name: prefix.replace(/[_/]$/, ""), label, links, plugin: child(composite, "plugin"), notes };
}

/** What a link's geom says about MuJoCo's soft contacts. */
export function contactNotes(geom: Element | undefined): string[] {
  const settings = ["priority", "solmix", "solref", "solimp", "margin", "gap", "adhesion", "surfacevel"];
  const given = settings.filter((name) => geom?.hasAttribute(name));
  return given.length > 0 ? [`a rod has its own contact law, so its geom's ${given.join(", ")} has no effect`] : [];
}
