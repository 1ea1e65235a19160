/** Finds a file's cables, as composites or as bodies with the elasticity plugin, and whatever refers to them. */
import type { Element } from "@xmldom/xmldom";
import { child, children, descendants, remove } from "../../xml.ts";
import { MAX_NESTED } from "../reading.ts";
import { contactNotes, expandComposite } from "./composite.ts";
import { cannotConvert, nameOf, shown, type FoundCable } from "./found.ts";

const PLUGIN = "mujoco.elasticity.cable";
/** The kinds of element that other elements can name. */
const KINDS = ["body", "joint", "geom", "site", "actuator"];

type Draft = Omit<FoundCable, "config" | "equalities" | "motors">;

const inSections = (root: Element, ...names: string[]): Element[] =>
  children(root, ...names).flatMap((section) => children(section));

function ancestorsOf(element: Element): string[] {
  const names: string[] = [];
  for (let node = element.parentNode; node; node = node.parentNode) names.push(node.nodeName);
  return names;
}

/** Gives an element `name` if it has none. */
function ensureName(element: Element, name: string): void {
  if (!nameOf(element)) element.setAttribute("name", name);
}

/** The cable that starts at `first`, in the form in which MuJoCo saves a composite. */
function savedCable(first: Element, isLink: (body: Element) => boolean, index: number): Draft {
  const label = `the cable that starts at ${shown(first)}`;
  const plugin = child(first, "plugin");
  const links: Element[] = [];
  for (let link: Element | undefined = first; link; link = child(link, "body")) {
    const next = children(link, "body").find(isLink);
    const [own, geom] = [child(link, "plugin"), child(link, "geom")];
    const extra = children(link, "body", "geom", "frame", "attach", "replicate", "flexcomp").find(
      (part) => part !== next && part !== geom,
    );
    if (extra) throw cannotConvert(label, `its link ${links.length} carries ${shown(extra)}`);
    if (!own?.getAttribute("instance") || own.getAttribute("instance") !== plugin?.getAttribute("instance")) {
      throw cannotConvert(label, "its links do not share one instance of the plugin");
    }
    ensureName(link, `cable${index}_link${links.length}`);
    links.push(link);
  }
  if (links.length < 3 || links.length > MAX_NESTED) {
    const problem = `written out as bodies it must have from 3 to ${MAX_NESTED} links, got ${links.length}`;
    throw cannotConvert(label, problem, 'write it as a <composite type="cable">');
  }
  remove(links.flatMap((link) => children(link, "plugin")));
  const name = /^(.*?)[_/]?B_first$/.exec(nameOf(first))?.[1] ?? "";
  return { name, label, links, plugin, notes: contactNotes(child(first, "geom")) };
}

/** The plugin's settings, from the element itself or from the instance that it names. */
function configOf({ plugin, label }: Draft, instances: Map<string, Element>): Map<string, string> {
  const instance = plugin?.getAttribute("instance");
  if (plugin && (instance ? !instances.has(instance) : plugin.getAttribute("plugin") !== PLUGIN)) {
    throw cannotConvert(label, `its <plugin> is neither ${PLUGIN} nor an instance of it`, "correct that name");
  }
  const settings = [...children(instances.get(instance ?? ""), "config"), ...children(plugin, "config")];
  return new Map(settings.map((config) => [config.getAttribute("key") ?? "", config.getAttribute("value") ?? ""]));
}

/** What an element and those within it name, each as `<kind> <name>`. */
function referencesOf(element: Element): string[] {
  return [element, ...descendants(element, "*")].flatMap((part) =>
    Array.from(part.attributes).flatMap(({ name, value }) => {
      const type = /^(obj|ref)name$/.test(name) ? (part.getAttribute(name.replace("name", "type")) ?? "") : name;
      const kind = KINDS.find((word) => type.replace("subtree", "body").includes(word));
      const names = part.tagName === "flex" ? value.split(/\s+/) : [value];
      return kind ? names.map((own) => `${kind} ${own}`) : [];
    }),
  );
}

/** MuJoCo saves a `<motor>` as a `<general>` that names no dynamics, gain or bias. */
function isMotor(element: Element): boolean {
  const plain = !["dyntype", "gaintype", "biastype"].some((name) => element.hasAttribute(name));
  return element.tagName === "motor" || (element.tagName === "general" && plain);
}

/** Keeps the constraints and motors on the cables for later, removes what only observes them, and refuses the rest. */
function sortReferences(root: Element, cables: FoundCable[]): void {
  const owners = new Map<string, FoundCable>();
  for (const cable of cables) {
    for (const part of cable.links.flatMap((link) => [link, ...children(link)])) {
      owners.set(`${part.tagName.replace("freejoint", "joint")} ${nameOf(part)}`, cable);
    }
  }
  for (const section of ["equality", "tendon", "deformable", "actuator", "contact", "sensor", "custom"]) {
    const dropped: [FoundCable, Element][] = [];
    for (const element of inSections(root, section)) {
      const [cable, second] = referencesOf(element).flatMap((reference) => owners.get(reference) ?? []);
      if (!cable || element.tagName === "skin") continue;
      if (["contact", "sensor", "custom"].includes(section)) {
        dropped.push([cable, element]);
      } else if (isMotor(element)) {
        cable.notes.push(`${shown(element)} on it is left out: load the rod with apply_wrench`);
        ensureName(element, `${cable.name}_motor${cable.motors.push(element)}`);
        owners.set(`actuator ${nameOf(element)}`, cable);
      } else if (!["connect", "weld"].includes(element.tagName)) {
        throw cannotConvert(cable.label, `${shown(element)} in <${section}> acts on it`, "remove that element");
      } else if (second) {
        const other = second === cable ? "itself, as add_rod's closed does" : "another cable";
        throw cannotConvert(cable.label, `${shown(element)} joins it to ${other}`);
      } else {
        ensureName(element, `${cable.name}_${element.tagName}${cable.equalities.push(element)}`);
      }
    }
    remove(dropped.map(([, element]) => element));
    for (const cable of cables) {
      const own = dropped.filter(([owner, element]) => owner === cable && !areNeighbours(cable, element));
      if (own.length > 0) cable.notes.push(droppedNote(section, [...new Set(own.map(([, part]) => shown(part)))]));
    }
  }
}

/** Whether the element excludes two links that follow each other, which never touch in a rod either. */
function areNeighbours({ links }: FoundCable, element: Element): boolean {
  const [a, b] = ["body1", "body2"].map((key) => links.findIndex((link) => nameOf(link) === element.getAttribute(key)));
  return element.tagName === "exclude" && Math.min(a, b) >= 0 && Math.abs(a - b) === 1;
}

function droppedNote(section: string, elements: string[]): string {
  const instead =
    section === "contact"
      ? "a rod touches everything, but for a body that it lies inside where it is held"
      : "read the rod's state keys";
  return `${elements.join(", ")} on it in <${section}> is left out: ${instead}`;
}

/**
 * Edits `root` so that MuJoCo can compile it without the plugin, with the cables' links as plain bodies.
 * `attached` says that another model attaches this one.
 */
export function findCables(root: Element, attached: boolean): FoundCable[] {
  const declared = inSections(root, "extension").filter((plugin) => plugin.getAttribute("plugin") === PLUGIN);
  const instances = new Map(declared.flatMap((plugin) => children(plugin, "instance")).map((i) => [nameOf(i), i]));
  const isLink = (body: Element): boolean =>
    children(body, "plugin").some(
      (plugin) => plugin.getAttribute("plugin") === PLUGIN || instances.has(plugin.getAttribute("instance") ?? ""),
    );
  const starts = children(root, "worldbody")
    .flatMap((world) => descendants(world, "*"))
    .filter((part) =>
      part.tagName === "body" ? isLink(part) && !isLink(part.parentNode as Element) : part.tagName === "composite",
    );
  remove(declared);
  const cables: FoundCable[] = [];
  for (const start of starts) {
    const draft = start.tagName === "body" ? savedCable(start, isLink, cables.length) : expandComposite(start);
    if (attached || ancestorsOf(draft.links[0]).includes("replicate")) {
      const place = attached ? "a model that another attaches" : "<replicate>";
      throw cannotConvert(draft.label, `it lies in ${place}`, "write it out in the main file");
    }
    if (children(root, "compiler").some((compiler) => Number(compiler.getAttribute("settotalmass")) > 0)) {
      throw cannotConvert(draft.label, "settotalmass scales it together with the robot", "remove that setting");
    }
    let name = draft.name || "cable";
    if (cables.some((other) => other.name === name)) name += cables.length + 1;
    cables.push({ ...draft, name, config: configOf(draft, instances), equalities: [], motors: [] });
  }
  if (cables.length > 0) sortReferences(root, cables);
  return cables;
}
