/** Makes an MJCF file stand alone: includes are inlined, assets are read, and what cannot matter here is removed. */
import type { Element } from "@xmldom/xmldom";
import { digest } from "../../../base/hash.ts";
import { filePath } from "../wasm/module.ts";
import { children, descendants, remove, serialize } from "../xml.ts";
import { findCables } from "./cables/find.ts";
import { liftCables } from "./cables/lift.ts";
import { folderOf, type Found } from "./finder.ts";
import { inlineMesh, missingMesh } from "./meshes.ts";
import { FileProblem } from "./problem.ts";
import { MAX_NESTED, readXml, tooDeep, type Reading } from "./reading.ts";

/** Sections that are the scene's to decide, or that no state key shows. */
const DROPPED = ["option", "size", "visual", "statistic", "keyframe", "sensor", "custom"];
/** A file that includes more than this many others includes itself. */
const MAX_INCLUDES = 256;
const MAX_NESTED_MODELS = 8;
/** Stands in for a mesh that could not be read, until it is known whether anything collides with it. */
const PLACEHOLDER = "0 0 0 0.001 0 0 0 0.001 0 0 0 0.001";
/** The most triangles that MuJoCo reads from an STL file. */
const MAX_STL_FACES = 200_000;

/** Gives the folders of the included files, where their assets may be. */
async function inlineIncludes(root: Element, reading: Reading, folders: string[]): Promise<string[]> {
  const included = [...folders];
  for (let include; (include = descendants(root, "include").at(0));) {
    const reference = include.getAttribute("file") ?? "";
    const file = await reading.finder.find(reference, included.slice(0, 1).concat(included.slice(1).reverse()));
    if (!file)
      throw new FileProblem(
        `the included file "${reference}" cannot be found`,
        "correct the path, or give the file in files.",
      );
    if (included.push(folderOf(file.location)) > MAX_INCLUDES)
      throw new FileProblem(`"${reference}" includes itself`, "remove that <include>.");
    for (const element of children(readXml(file.bytes, `the included file "${reference}"`))) {
      if (root.ownerDocument) include.parentNode?.insertBefore(root.ownerDocument.importNode(element, true), include);
    }
    remove([include]);
  }
  return [...new Set(included)];
}

function noteOptions(root: Element, notes: string[]): void {
  const options = children(root, "option").flatMap((option) => [option, ...children(option, "flag")]);
  const asked = options
    .flatMap(({ attributes }) => Array.from(attributes, ({ name, value }) => `${name}="${value}"`))
    .filter((setting) => setting !== 'integrator="discrete"' && setting !== 'cone="elliptic"');
  if (asked.length === 0) return;
  notes.push(
    `the file asks for ${asked.join(", ")}, which has no effect: the scene sets the step and gravity, and MuJoCo runs ` +
      "the discrete integrator with elliptic cones",
  );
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
  const actuators = children(root, "actuator").flatMap((section) => children(section));
  for (const [kind, parts] of [
    ["body", inWorld("body")],
    ["joint", inWorld("joint")],
    ["actuator", actuators],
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

async function loadAssets(root: Element, reading: Reading, folders: string[], depth: number): Promise<void> {
  const setting = (name: string): string | undefined =>
    children(root, "compiler")
      .findLast((compiler) => compiler.hasAttribute(name))
      ?.getAttribute(name) ?? undefined;
  const meshFolder = setting("meshdir") ?? setting("assetdir") ?? "";
  const meshHomes = /^([a-z]:)?[\\/]/i.test(meshFolder) ? [meshFolder] : folders.map((folder) => folder + meshFolder);
  for (const asset of children(root, "asset").flatMap((section) => children(section, "mesh", "hfield", "model"))) {
    const reference = asset.getAttribute("file");
    if (!reference) continue;
    const fileName = reference.replace(/.*[\\/]/, "");
    if (!asset.getAttribute("name") && asset.tagName !== "model")
      asset.setAttribute("name", fileName.replace(/\.[^.]*$/, ""));
    const homes = asset.tagName === "model" ? folders : meshHomes;
    const file = await reading.finder.find(setting("strippath") === "true" ? fileName : reference, homes);
    if (asset.tagName === "mesh") {
      await loadMesh(asset, reference, file, reading);
    } else if (!file) {
      throw new FileProblem(`the asset "${reference}" cannot be found`, "correct the path, or give the file in files.");
    } else if (asset.tagName === "hfield") {
      asset.setAttribute("file", keep(reading, file.bytes, extensionOf(file.location)));
    } else {
      if (depth >= MAX_NESTED_MODELS) throw new FileProblem(`"${reference}" attaches itself`, "remove that <model>.");
      const model = readXml(file.bytes, `the model "${reference}"`);
      await prepareMjcf(model, reading, folderOf(file.location), depth + 1);
      asset.setAttribute("file", keep(reading, serialize(model), "xml"));
    }
  }
}

/** Edits `root` in place. `folder` and `depth` are for a model that another attaches. */
export async function prepareMjcf(root: Element, reading: Reading, folder = "", depth = 0): Promise<void> {
  const folders = await inlineIncludes(root, reading, [folder]);
  const cables = findCables(root, depth > 0);
  if (nestingOf(root) > MAX_NESTED) throw tooDeep();
  noteOptions(root, reading.notes);
  remove(children(root, ...DROPPED));
  remove(["texture", "layer", "skin", "light", "camera"].flatMap((name) => descendants(root, name)));
  for (const material of descendants(root, "material")) material.removeAttribute("texture");
  for (const body of descendants(root, "body")) body.removeAttribute("mocap");
  nameParts(root);
  await loadAssets(root, reading, folders, depth);
  for (const compiler of children(root, "compiler")) {
    for (const name of ["meshdir", "assetdir", "texturedir", "strippath", "fusestatic", "discardvisual"])
      compiler.removeAttribute(name);
  }
  if (cables.length > 0) reading.cables = await liftCables(root, cables, reading.files);
}
