/** Reads the triangles and colours of a COLLADA (.dae) file. */
import type { Element } from "@xmldom/xmldom";
import { fromRotationVector, rotate } from "../../../math/quat.ts";
import { add, dot, norm, scale, vec3At, type Vec3 } from "../../../math/vec3.ts";
import {
  checkVertexCount,
  fanOf,
  placed,
  stripOf,
  type MeshPart,
  type Transform,
} from "../../../model/shape/mesh-parts.ts";
import { child, children, descendants, parseXml } from "../xml.ts";

/** Nodes may refer to each other, even in a circle. */
const MAX_NODES = 100_000;
const MAX_DEPTH = 100;

function numbers(element: Element | undefined): number[] {
  return (element?.textContent ?? "")
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => Number(word.replace(",", ".")));
}

function transformOf(element: Element): Transform {
  const values = numbers(element);
  const first = vec3At(values);
  const row = (point: Vec3, i: number): number => dot(vec3At(values, 4 * i), point) + values[4 * i + 3];
  switch (element.tagName) {
    case "matrix":
      return (point) => [row(point, 0), row(point, 1), row(point, 2)];
    case "translate":
      return (point) => add(point, first);
    case "scale":
      return ([x, y, z]) => [x * first[0], y * first[1], z * first[2]];
    default: {
      const turn = fromRotationVector(scale(first, (values[3] * Math.PI) / 180 / (norm(first) || 1)));
      return (point) => rotate(turn, point);
    }
  }
}

const inputOf = (parent: Element | undefined, semantic: string): Element | undefined =>
  children(parent, "input").find((input) => input.getAttribute("semantic") === semantic);

/** The triangles of a list of primitives. Each corner has one index for each input, of which one is the vertex's. */
function facesOf(primitives: Element): number[] {
  const offsetOf = (input: Element | undefined): number => Number(input?.getAttribute("offset")) || 0;
  const stride = 1 + Math.max(0, ...children(primitives, "input").map(offsetOf));
  const offset = offsetOf(inputOf(primitives, "VERTEX"));
  const lists = descendants(primitives, "p").map((list) => numbers(list).filter((_, i) => i % stride === offset));
  if (primitives.tagName === "triangles") return lists.flat();
  if (primitives.tagName !== "polylist") return lists.flatMap(primitives.tagName === "tristrips" ? stripOf : fanOf);
  const corners = lists.flat();
  let at = 0;
  return numbers(child(primitives, "vcount")).flatMap((count) => fanOf(corners.slice(at, (at += count))));
}

/** In metres, with the nodes' transforms applied. As in ROS, the file's `up_axis` is ignored. */
export function colladaParts(text: string): MeshPart[] {
  const root = parseXml(text);
  const byId = new Map(descendants(root, "*").map((element) => [`#${element.getAttribute("id")}`, element]));
  const target = (element: Element | undefined, attribute: string): Element | undefined =>
    byId.get(element?.getAttribute(attribute) ?? "");
  const parts: MeshPart[] = [];
  let [nodes, count] = [0, 0];

  function colorOf(primitives: Element, instance: Element | undefined): Vec3 | undefined {
    const symbol = primitives.getAttribute("material");
    const bound =
      instance && descendants(instance, "instance_material").find((one) => one.getAttribute("symbol") === symbol);
    const effect = target(child(target(bound, "target") ?? byId.get(`#${symbol}`), "instance_effect"), "url");
    const color = numbers(child(effect && descendants(effect, "diffuse").at(0), "color"));
    return color.length >= 3 && color.every(Number.isFinite) ? vec3At(color) : undefined;
  }

  function addGeometry(geometry: Element | undefined, place: Transform, instance?: Element): void {
    const mesh = child(geometry, "mesh");
    const positions = inputOf(child(mesh, "vertices"), "POSITION");
    // Files that were pasted together repeat ids, so a mesh's own source comes first.
    const source =
      children(mesh, "source").find((own) => `#${own.getAttribute("id")}` === positions?.getAttribute("source")) ??
      target(positions, "source");
    const stride = Math.max(
      3,
      Number(child(child(source, "technique_common"), "accessor")?.getAttribute("stride")) || 3,
    );
    const values = numbers(child(source, "float_array")).filter((_, i) => i % stride < 3);
    const surfaces = children(mesh, "triangles", "polylist", "polygons", "trifans", "tristrips").map((primitives) => ({
      faces: facesOf(primitives),
      color: colorOf(primitives, instance),
    }));
    checkVertexCount((count += surfaces.reduce((sum, { faces }) => sum + faces.length, values.length / 3)));
    parts.push(...placed(values, surfaces, place));
  }

  function addNode(node: Element | undefined, outer: Transform, depth: number): void {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new Error("its nodes refer to each other without end");
    const steps = children(node, "matrix", "translate", "rotate", "scale").map(transformOf);
    const place: Transform = (point) => outer(steps.reduceRight((moved, step) => step(moved), point));
    for (const instance of children(node, "instance_geometry")) addGeometry(target(instance, "url"), place, instance);
    for (const instance of children(node, "instance_node")) addNode(target(instance, "url"), place, depth + 1);
    for (const inner of children(node, "node")) addNode(inner, place, depth + 1);
  }

  const metres = Number(child(child(root, "asset"), "unit")?.getAttribute("meter")?.replace(",", ".")) || 1;
  const inMetres: Transform = (point) => scale(point, metres);
  const scene = target(child(child(root, "scene"), "instance_visual_scene"), "url");
  addNode(scene ?? descendants(root, "visual_scene").at(0), inMetres, 0);
  if (parts.length === 0) for (const geometry of descendants(root, "geometry")) addGeometry(geometry, inMetres);
  if (parts.length === 0) throw new Error("it holds no valid vertices");
  return parts;
}
