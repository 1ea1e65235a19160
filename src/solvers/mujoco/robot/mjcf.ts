/** Makes an MJCF file stand alone: includes are inlined, assets are read, and what cannot matter here is removed. */
import type { Element } from "@xmldom/xmldom";
import { digest } from "../../../base/hash.ts";
import { shortList } from "../../../base/suggest.ts";
import { filePath } from "../wasm/module.ts";
import { append, children, descendants, remove, sectionItems, serialize, tag } from "../xml.ts";
import { findCables } from "./cables/find.ts";
import { liftCables } from "./cables/lift.ts";
import { folderOf, type Found } from "./finder.ts";
import { bakeInertias } from "./inertias.ts";
import { inlineMesh, missingMesh } from "./meshes.ts";
import { FileProblem } from "./problem.ts";
import { MAX_NESTED, readXml, tooDeep, type Reading } from "./reading.ts";

/** Sections that are the scene's to decide, or that no state key shows. */
const DROPPED = ["option", "size", "visual", "statistic", "custom"];
const MAX_INCLUDES = 256;
const MAX_NESTED_MODELS = 8;
/** Stands in for a mesh that could not be read, until it is known whether anything collides with it. */
const PLACEHOLDER = "0 0 0 0.001 0 0 0 0.001 0 0 0 0.001";
/** The most triangles that MuJoCo reads from an STL file. */
const MAX_STL_FACES = 200_000;

/** The folder of the file that each included asset was written in. */
type Origins = Map<Element, string>;

/** `folder` is that of the main file, which MuJoCo tries before that of the file with the `<include>`. */
async function inlineIncludes(root: Element, reading: Reading, folder: string): Promise<Origins> {
  const origins: Origins = new Map();
  /** For each `<include>`, the files that led to it. */
  const trails = new Map<Element, string[]>();
  for (let count = 1, include; (include = descendants(root, "include").at(0)); count++) {
    const [reference, trail] = [include.getAttribute("file") ?? "", trails.get(include) ?? []];
    const file = await reading.finder.find(reference, [folder, ...trail.map(folderOf).reverse()]);
    if (!file)
      throw new FileProblem(
        `the included file "${reference}" cannot be found`,
        "correct the path, or give the file in files.",
      );
    if (trail.includes(file.location))
      throw new FileProblem(`"${reference}" includes itself`, "remove that <include>.");
    if (count > MAX_INCLUDES) {
      const circle = `or remove the <include> by which "${reference}" includes itself`;
      throw new FileProblem(`it includes more than ${MAX_INCLUDES} files`, `join some of them, ${circle}.`);
    }
    for (const element of children(readXml(file.bytes, `the included file "${reference}"`))) {
      const copy = root.ownerDocument?.importNode(element, true) ?? element;
      include.parentNode?.insertBefore(copy, include);
      for (const part of [copy, ...descendants(copy, "*")]) {
        if (part.tagName === "include") trails.set(part, [...trail, file.location]);
        else if (part.hasAttribute("file")) origins.set(part, folderOf(file.location));
      }
    }
    remove([include]);
  }
  return origins;
}

/** Only `impratio` is kept, and only the main file's, as in MuJoCo. */
function readOptions(root: Element, reading: Reading, isMain: boolean): void {
  const options = children(root, "option").flatMap((option) => [option, ...children(option, "flag")]);
  if (isMain) {
    const given = options.findLast((option) => option.hasAttribute("impratio"))?.getAttribute("impratio") ?? "1";
    reading.impratio = Number(given);
    if (!(reading.impratio > 0 && reading.impratio < Infinity))
      throw new FileProblem(`its <option> has impratio="${given}"`, "give a number above 0.");
  }
  const asked = options
    .flatMap(({ attributes }) => Array.from(attributes, ({ name, value }) => `${name}="${value}"`))
    .filter((setting) => setting !== 'integrator="discrete"' && setting !== 'cone="elliptic"')
    .filter((setting) => !(isMain && setting.startsWith("impratio=")));
  if (asked.length === 0) return;
  reading.notes.push(
    `the file asks for ${asked.join(", ")}, which has no effect: the scene sets the step and gravity, and MuJoCo runs ` +
      "the discrete integrator with elliptic cones",
  );
}

function fixMocapBodies(root: Element, notes: string[]): void {
  const bodies = descendants(root, "body");
  const names = bodies.flatMap((body) =>
    body.getAttribute("mocap") === "true" ? (body.getAttribute("name") ?? "") : [],
  );
  if (names.length > 0)
    notes.push(
      `the mocap body ${shortList(names)} is fixed; to move a robot by a pose, mount it on a kinematic shape with parent`,
    );
  for (const body of bodies) body.removeAttribute("mocap");
  for (const key of sectionItems(root, "keyframe")) for (const name of ["mpos", "mquat"]) key.removeAttribute(name);
}

/** A flex's pinned vertices belong to its parent, which under a mount must not be the world. */
function wrapPinnedFlexes(root: Element): void {
  for (const world of children(root, "worldbody")) {
    for (const flex of children(world, "flexcomp").filter((element) => children(element, "pin").length > 0)) {
      append(world, tag("body", { name: `${flex.getAttribute("name")}_pins` }, serialize(flex)));
      remove([flex]);
    }
  }
}

/** Sensors that call the user's own code, and the cameras and lights that no sensor names. */
function dropUnusable(root: Element, notes: string[]): void {
  const sensors = sectionItems(root, "sensor");
  const coded = sensors.filter(({ tagName }) => tagName === "user" || tagName === "plugin");
  const names = coded.map((sensor) => sensor.getAttribute("name") ?? "");
  if (coded.length > 0) notes.push(`the user or plugin sensor ${shortList(names)} is left out`);
  const isNamed = (kind: string): boolean =>
    sensors.some(
      (sensor) =>
        sensor.hasAttribute(kind) || ["objtype", "reftype"].some((name) => sensor.getAttribute(name) === kind),
    );
  const unseen = ["texture", "layer", "skin", ...["light", "camera"].filter((kind) => !isNamed(kind))];
  remove([...coded, ...unseen.flatMap((name) => descendants(root, name))]);
  for (const material of descendants(root, "material")) material.removeAttribute("texture");
}

function nestingOf(root: Element): number {
  let depth = 0;
  for (let level = children(root, "worldbody"); level.length > 0; depth++) {
    level = level.flatMap((element) => children(element, "body", "frame", "replicate"));
  }
  return depth - 1;
}

/** State keys and commands need names. */
function nameParts(root: Element): void {
  const inWorld = (name: string): Element[] => children(root, "worldbody").flatMap((world) => descendants(world, name));
  for (const [kind, parts] of [
    ["body", inWorld("body")],
    ["joint", inWorld("joint")],
    ["actuator", sectionItems(root, "actuator")],
    ["sensor", sectionItems(root, "sensor")],
  ] as const) {
    const taken = new Set(parts.map((part) => part.getAttribute("name")));
    parts.forEach((part, index) => {
      if (part.getAttribute("name")) return;
      let name =
        (kind === "actuator" && (part.getAttribute("joint") ?? part.getAttribute("tendon"))) || `${kind}${index}`;
      while (taken.has(name)) name += "_";
      taken.add(name);
      part.setAttribute("name", name);
    });
  }
}

/** Named by its contents, so that MuJoCo's cache of meshes neither confuses two files nor grows with every build. */
function keep(reading: Reading, contents: Uint8Array | string, extension: string): string {
  const name = `${digest(contents)}.${extension}`;
  reading.files[name] = contents;
  return filePath(name);
}

const extensionOf = (location: string): string => /\.(\w+)$/.exec(location)?.[1].toLowerCase() ?? "bin";

/** Whether MuJoCo reads the file itself. It does not read COLLADA, or STL as text. */
function isNative({ location, bytes }: Found): boolean {
  if (extensionOf(location) !== "stl") return ["obj", "msh"].includes(extensionOf(location));
  const faces = bytes.length < 84 ? 0 : new DataView(bytes.buffer, bytes.byteOffset).getUint32(80, true);
  return faces > 0 && faces <= MAX_STL_FACES && bytes.length === 84 + 50 * faces;
}

async function loadMesh(mesh: Element, reference: string, file: Found | undefined, reading: Reading): Promise<void> {
  if (file && isNative(file)) return mesh.setAttribute("file", keep(reading, file.bytes, extensionOf(file.location)));
  mesh.removeAttribute("file");
  mesh.removeAttribute("content_type");
  try {
    if (!file) throw missingMesh(reference);
    await inlineMesh(mesh, file, reading);
  } catch (problem) {
    mesh.setAttribute("vertex", PLACEHOLDER);
    mesh.setAttribute("scale", "1 1 1");
    reading.unreadable.set(mesh.getAttribute("name") ?? "", { reference, problem: problem as Error });
  }
}

async function loadAssets(
  root: Element,
  reading: Reading,
  folder: string,
  origins: Origins,
  depth: number,
): Promise<void> {
  const setting = (name: string): string | undefined =>
    children(root, "compiler")
      .findLast((compiler) => compiler.hasAttribute(name))
      ?.getAttribute(name) ?? undefined;
  const meshFolder = setting("meshdir") ?? setting("assetdir") ?? "";
  const assets = children(root, "asset").flatMap((section) => children(section, "mesh", "hfield", "model"));
  for (const asset of [...assets, ...descendants(root, "flexcomp")]) {
    const reference = asset.getAttribute("file");
    if (!reference) continue;
    const fileName = reference.replace(/.*[\\/]/, "");
    if (!asset.getAttribute("name") && ["mesh", "hfield"].includes(asset.tagName))
      asset.setAttribute("name", fileName.replace(/\.[^.]*$/, ""));
    const folders = [...new Set([folder, origins.get(asset) ?? folder, ...origins.values()])];
    const meshHomes = /^([a-z]:)?[\\/]/i.test(meshFolder) ? [meshFolder] : folders.map((own) => own + meshFolder);
    const homes =
      asset.tagName === "model" ? folders : [...meshHomes.slice(0, 2), ...folders.slice(1, 2), ...meshHomes.slice(2)];
    const file = await reading.finder.find(setting("strippath") === "true" ? fileName : reference, homes);
    if (asset.tagName === "mesh") {
      await loadMesh(asset, reference, file, reading);
    } else if (!file) {
      throw new FileProblem(`the asset "${reference}" cannot be found`, "correct the path, or give the file in files.");
    } else if (asset.tagName !== "model") {
      asset.setAttribute("file", keep(reading, file.bytes, extensionOf(file.location)));
    } else {
      if (depth >= MAX_NESTED_MODELS) throw new FileProblem(`"${reference}" attaches itself`, "remove that <model>.");
      const model = readXml(file.bytes, `the model "${reference}"`);
      const inner: Reading = { ...reading, unreadable: new Map() };
      await prepareMjcf(model, inner, folderOf(file.location), depth + 1);
      asset.setAttribute("file", keep(reading, serialize(model), "xml"));
      const name = asset.getAttribute("name") ?? model.getAttribute("model") ?? "MuJoCo Model";
      for (const attach of descendants(root, "attach").filter((own) => own.getAttribute("model") === name)) {
        for (const [mesh, why] of inner.unreadable)
          reading.unreadable.set((attach.getAttribute("prefix") ?? "") + mesh, why);
      }
    }
  }
}

/** Edits `root` in place. `folder` and `depth` are for a model that another attaches. */
export async function prepareMjcf(root: Element, reading: Reading, folder = "", depth = 0): Promise<void> {
  const origins = await inlineIncludes(root, reading, folder);
  const cables = findCables(root, depth > 0);
  if (nestingOf(root) > MAX_NESTED) throw tooDeep();
  readOptions(root, reading, depth === 0);
  remove(children(root, ...DROPPED, ...(depth > 0 ? ["keyframe"] : [])));
  wrapPinnedFlexes(root);
  nameParts(root);
  dropUnusable(root, reading.notes);
  fixMocapBodies(root, reading.notes);
  await loadAssets(root, reading, folder, origins, depth);
  for (const compiler of children(root, "compiler")) {
    for (const name of ["meshdir", "assetdir", "texturedir", "strippath", "fusestatic", "discardvisual"])
      compiler.removeAttribute(name);
  }
  await bakeInertias(root, reading, depth === 0);
  if (cables.length > 0) reading.cables = await liftCables(root, cables, reading.files);
}
