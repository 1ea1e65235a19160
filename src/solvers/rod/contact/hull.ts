/** The distance from a point to a convex mesh, found by walking downhill over its faces. */
import { cross, dot, norm, scale, subtract, vec3At, type Vec3 } from "../../../math/vec3.ts";
import { dotAt } from "../../../math/flat.ts";
import { probe, Probe } from "./probe.ts";

const { DISTANCE, NORMAL, POINT } = Probe;

/** A face's record: its normal, its plane's offset, and for each edge the start, the vector and the outward normal. */
const [OFFSET, EDGES, EDGE_SIZE] = [3, 4, 9];
const [EDGE_VECTOR, EDGE_NORMAL] = [3, 6];
const FACE_SIZE = EDGES + 3 * EDGE_SIZE;

/** The squared distance to the best face so far, and the vector from its nearest point. */
const best = new Float64Array(4);
const [SQUARED, AWAY] = [0, 1];

export class Hull {
  readonly centre: Vec3;
  readonly halfExtents: Vec3;
  private readonly faces: Float64Array;
  /** For each face, those that share a vertex with it. */
  private readonly neighbours: Int32Array[];
  private lastFace = -1;
  private overFace = false;

  constructor(vertices: Float64Array, indices: Int32Array) {
    const ends = (pick: (a: number, b: number) => number): Vec3 =>
      [0, 1, 2].map((k) => vertices.filter((_, i) => i % 3 === k).reduce((a, b) => pick(a, b))) as Vec3;
    const [low, high] = [ends(Math.min), ends(Math.max)];
    this.halfExtents = scale(subtract(high, low), 0.5);
    this.centre = subtract(high, this.halfExtents);

    const records: number[] = [];
    const triangles: Int32Array[] = [];
    const facesAt = Array.from({ length: vertices.length / 3 }, (): number[] => []);
    for (let at = 0; at < indices.length; at += 3) {
      const triangle = indices.subarray(at, at + 3);
      const corners = Array.from(triangle, (vertex) => vec3At(vertices, 3 * vertex));
      const edges = corners.map((corner, k) => subtract(corners[(k + 1) % 3], corner));
      const area = cross(edges[0], edges[1]);
      // A sliver's normal is rounding noise.
      if (norm(area) <= 1e-9 * Math.max(...edges.map((edge) => dot(edge, edge)))) continue;
      const normal = scale(area, 1 / norm(area));
      records.push(...normal, dot(normal, corners[0]));
      edges.forEach((edge, k) => records.push(...corners[k], ...edge, ...cross(edge, normal)));
      for (const vertex of triangle) facesAt[vertex].push(triangles.length);
      triangles.push(triangle);
    }
    this.faces = Float64Array.from(records);
    this.neighbours = triangles.map((triangle, face) =>
      Int32Array.from(new Set(Array.from(triangle).flatMap((vertex) => facesAt[vertex]))).filter((f) => f !== face),
    );
  }

  restart(): void {
    this.lastFace = -1;
  }

  /** Fills {@link probe} for its point. */
  measure(): void {
    const { faces } = this;
    let face = this.lastFace;
    if (face < 0 || dotAt(faces, FACE_SIZE * face, probe, POINT) <= faces[FACE_SIZE * face + OFFSET]) {
      face = this.outermostFace();
      if (probe[DISTANCE] <= 0) return this.answerWithFace(face);
    }
    // Among the faces that see the point, distance has no minimum but the true one.
    best[SQUARED] = Infinity;
    this.improves(face);
    for (let previous = -1; previous !== face && !this.overFace;) {
      previous = face;
      const around = this.neighbours[face];
      for (let i = 0; i < around.length && !this.overFace; i++) if (this.improves(around[i])) face = around[i];
    }
    this.lastFace = face;
    if (this.overFace) return this.answerWithFace(face);
    const distance = (probe[DISTANCE] = Math.sqrt(best[SQUARED]));
    for (let k = 0; k < 3; k++) probe[NORMAL + k] = best[AWAY + k] / distance;
  }

  private outermostFace(): number {
    const { faces } = this;
    let outermost = 0;
    let most = -Infinity;
    for (let at = 0; at < faces.length; at += FACE_SIZE) {
      const height = dotAt(faces, at, probe, POINT) - faces[at + OFFSET];
      if (height <= most) continue;
      most = height;
      outermost = at;
    }
    probe[DISTANCE] = most;
    return outermost / FACE_SIZE;
  }

  private answerWithFace(face: number): void {
    const at = FACE_SIZE * face;
    for (let k = 0; k < 3; k++) probe[NORMAL + k] = this.faces[at + k];
    probe[DISTANCE] = dotAt(this.faces, at, probe, POINT) - this.faces[at + OFFSET];
  }

  /** Whether this face sees the point and is nearer than the best so far. If so it becomes the best. */
  // prettier-ignore
  private improves(face: number): boolean {
    const { faces } = this;
    const at = FACE_SIZE * face;
    const height = dotAt(faces, at, probe, POINT) - faces[at + OFFSET];
    if (height <= 0 || height * height > best[SQUARED]) return false;
    let inside = true, improved = false;
    for (let edge = at + EDGES; edge < at + FACE_SIZE; edge += EDGE_SIZE) {
      let x = probe[POINT] - faces[edge], y = probe[POINT + 1] - faces[edge + 1], z = probe[POINT + 2] - faces[edge + 2];
      const outward = edge + EDGE_NORMAL;
      if (x * faces[outward] + y * faces[outward + 1] + z * faces[outward + 2] <= 0) continue;
      inside = false;
      const ex = faces[edge + EDGE_VECTOR], ey = faces[edge + EDGE_VECTOR + 1], ez = faces[edge + EDGE_VECTOR + 2];
      const share = Math.max(0, Math.min((x * ex + y * ey + z * ez) / (ex * ex + ey * ey + ez * ez), 1));
      x -= share * ex; y -= share * ey; z -= share * ez;
      const squared = x * x + y * y + z * z;
      if (squared >= best[SQUARED]) continue;
      improved = true;
      best[SQUARED] = squared;
      best[AWAY] = x; best[AWAY + 1] = y; best[AWAY + 2] = z;
    }
    this.overFace = inside;
    return inside || improved;
  }
}
