/** Reads the triangles and colours of a glTF or GLB file. */
import { Logger, Primitive, WebIO, type GLTF, type JSONDocument, type Node } from "@gltf-transform/core";
import { vec3At, type Vec3 } from "../../math/vec3.ts";
import { checkVertexCount, fanOf, placed, stripOf, type MeshPart, type Transform } from "./mesh-parts.ts";

/** Extensions that keep the triangles where only they can find them. */
const UNREAD = /draco|meshopt|gpu_instancing/;

/** glTF's colours are linear. */
const toSrgb = (channel: number): number => Math.min(1, Math.max(0, channel)) ** (1 / 2.2);

/** Leaves only what shapes and plain colours need, so that a missing image or an unknown extension does no harm. */
function strip(json: GLTF.IGLTF): void {
  const needed = [
    ...(json.extensionsRequired ?? []),
    ...(json.extensionsUsed ?? []).filter((name) => /instancing/.test(name)),
  ];
  const unread = needed.find((name) => UNREAD.test(name));
  if (unread) throw new Error(`it needs the extension ${unread}`);
  for (const key of ["extensionsUsed", "extensionsRequired", "images", "textures", "animations"] as const)
    json[key] = [];
  json.materials = json.materials?.map(({ pbrMetallicRoughness: { baseColorFactor, baseColorTexture } = {} }) => ({
    pbrMetallicRoughness: { baseColorFactor },
    extras: { textured: baseColorTexture !== undefined },
  }));
  checkVertexCount((json.accessors ?? []).reduce((sum, { count }) => sum + count / 4, 0));
}

/** A node's place in the file's scene, turned so that glTF's y, which is up, becomes z. */
function transformOf(node: Node): Transform {
  const m = node.getWorldMatrix();
  return ([x, y, z]) => {
    const row = (i: number): number => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i];
    return [row(0), -row(2), row(1)];
  };
}

function colorOf(primitive: Primitive): Vec3 | undefined {
  const material = primitive.getMaterial();
  return material && !material.getExtras().textured ? vec3At(material.getBaseColorFactor().map(toSrgb)) : undefined;
}

/** From a GLB file's bytes or a glTF file's text, in metres with z up. `beside` reads a buffer that a .gltf file names. */
export async function gltfParts(
  contents: Uint8Array | string,
  beside: (uri: string) => Promise<Uint8Array>,
): Promise<MeshPart[]> {
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  const binary = typeof contents !== "string";
  // The copy starts on a multiple of four bytes, as the reader needs.
  const file: JSONDocument = binary
    ? await io.binaryToJSON(new Uint8Array(contents))
    : { json: JSON.parse(contents), resources: Object.create(null) };
  strip(file.json);
  for (const { uri } of file.json.buffers ?? [])
    if (uri && !uri.startsWith("data:") && !binary) file.resources[uri] = new Uint8Array(await beside(uri));
  const root = (await io.readJSON(file)).getRoot();
  const nodes: Node[] = [];
  (root.getDefaultScene() ?? root.listScenes().at(0))?.traverse((node) => nodes.push(node));
  const drawn = nodes.flatMap((node) =>
    (node.getMesh()?.listPrimitives() ?? []).map((primitive) => ({ node, primitive })),
  );
  let total = 0;
  return drawn.flatMap(({ node, primitive }) => {
    const [positions, indices, mode] = [
      primitive.getAttribute("POSITION"),
      primitive.getIndices(),
      primitive.getMode(),
    ];
    if (!positions || mode < Primitive.Mode.TRIANGLES) return [];
    checkVertexCount((total += positions.getCount() + (indices?.getCount() ?? 0)));
    const each = [...Array(positions.getCount()).keys()];
    const points = each.flatMap((i) => positions.getElement<number[]>(i, []));
    const corners = Array.from<number>(indices?.getArray() ?? each);
    const faces =
      mode === Primitive.Mode.TRIANGLES ? corners : (mode === Primitive.Mode.TRIANGLE_FAN ? fanOf : stripOf)(corners);
    return placed(points, [{ faces, color: colorOf(primitive) }], transformOf(node));
  });
}
