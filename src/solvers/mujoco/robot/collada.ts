/** Reads the vertices of a COLLADA (.dae) file, which is all that a convex hull needs. */
import type { Element } from "@xmldom/xmldom";
import { fromRotationVector, rotate } from "../../../math/quat.ts";
import { add, dot, norm, scale, vec3At, type Vec3 } from "../../../math/vec3.ts";
import { child, children, descendants, parseXml } from "../xml.ts";

type Transform = (point: Vec3) => Vec3;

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

/** In metres, with the nodes' transforms applied. As in ROS, the file's `up_axis` is ignored. */
export function colladaVertices(text: string): Float64Array {
  const root = parseXml(text);
  const byId = new Map(descendants(root, "*").map((element) => [`#${element.getAttribute("id")}`, element]));
  const target = (element: Element | undefined, attribute: string): Element | undefined =>
    byId.get(element?.getAttribute(attribute) ?? "");
  const vertices: number[] = [];
  let nodes = 0;

  function addGeometry(geometry: Element | undefined, place: Transform): void {
    const inputs = children(child(child(geometry, "mesh"), "vertices"), "input");
    const source = target(
      inputs.find((input) => input.getAttribute("semantic") === "POSITION"),
      "source",
    );
    const stride = Math.max(
      3,
      Number(child(child(source, "technique_common"), "accessor")?.getAttribute("stride")) || 3,
    );
    const values = numbers(child(source, "float_array"));
    for (let at = 0; at + 2 < values.length; at += stride) vertices.push(...place(vec3At(values, at)));
  }

  function addNode(node: Element | undefined, outer: Transform, depth: number): void {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new Error("its nodes refer to each other without end");
    const steps = children(node, "matrix", "translate", "rotate", "scale").map(transformOf);
    const place: Transform = (point) => outer(steps.reduceRight((moved, step) => step(moved), point));
    for (const instance of children(node, "instance_geometry")) addGeometry(target(instance, "url"), place);
    for (const instance of children(node, "instance_node")) addNode(target(instance, "url"), place, depth + 1);
    for (const inner of children(node, "node")) addNode(inner, place, depth + 1);
  }

  const metres = Number(child(child(root, "asset"), "unit")?.getAttribute("meter")) || 1;
  const inMetres: Transform = (point) => scale(point, metres);
  const scene = target(child(child(root, "scene"), "instance_visual_scene"), "url");
  addNode(scene ?? descendants(root, "visual_scene").at(0), inMetres, 0);
  if (vertices.length === 0) for (const geometry of descendants(root, "geometry")) addGeometry(geometry, inMetres);
  if (vertices.length === 0 || !vertices.every(Number.isFinite)) throw new Error("it holds no valid vertices");
  return Float64Array.from(vertices);
}
