/** What the health checks may ask of a world beyond its vitals. It is dear, so they ask seldom. */
import type { Vec3 } from "../math/vec3.ts";
import { ownerName } from "../model/spec/spec.ts";
import type { Model } from "../model/types.ts";

/** The part of a solver's contact that they read. The force, in newtons, is on `b`, and the depth is in metres. */
export interface Touch {
  a: string;
  b: string;
  normal: Vec3;
  force: Vec3;
  depth: number;
}

export interface Evidence {
  /** The present state, without a header. The next call overwrites it. */
  readout(): Float64Array;
  contacts(): Touch[];
}

/** Gives the function from a body's name in a contact to its object's index, or to -1. */
export function objectFinder({ objects }: Model): (body: string) => number {
  const indices = new Map(objects.map((name, index) => [name, index]));
  return (body) => indices.get(ownerName(body)) ?? -1;
}
