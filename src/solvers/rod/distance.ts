/** The kernel's distance to a shape, for code that has no world of its own. */
import { SurfacePoint } from "../../generated/structs.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Geometry } from "../../model/types.ts";
import { startKernel } from "./instance.ts";
import { writeGeometry } from "./shapes.ts";

let started: ReturnType<typeof startKernel> | undefined;

/** From a shape that is no mesh to a point in its frame. It is negative inside. */
export function signedDistance(geometry: Geometry, point: Vec3): number {
  // Nothing steps, so the host is never called, and the readout serves as room for the question and the answer.
  const idleHost = (): object => new Proxy({}, { get: () => () => undefined });
  const { kernel, world } = (started ??= startKernel({ shapes: 1, readout: 3 + SurfacePoint.SIZE / 8 }, idleHost));
  const [shape, nearest] = [world.shapes.at(0), new SurfacePoint(world.heap, world.readout.from(3).address)];
  writeGeometry(shape, geometry);
  world.readout.doubles(3).set(point);
  kernel.distanceToShape(shape.address, world.readout.address, nearest.address);
  return nearest.distance;
}
