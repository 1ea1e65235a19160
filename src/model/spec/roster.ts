/**
 * Adds objects to a spec and finds them by name, both in constant time. The specs that follow one another share one
 * list that only grows, and each sees as much of it as there was when it was made.
 */
import type { ObjectSpec, SceneSpec } from "./spec.ts";

interface Roster {
  list: ObjectSpec[];
  indices: Map<string, number>;
  /** How many of `list` the spec has. */
  count: number;
}

/** By the spec, or by its `objects`, which a copy of the spec shares. */
const rosters = new WeakMap<SceneSpec | SceneSpec["objects"], Roster>();

function newRoster(objects: SceneSpec["objects"]): Roster {
  return { list: [...objects], indices: new Map(objects.map(({ name }, i) => [name, i])), count: objects.length };
}

function rosterOf(spec: SceneSpec): Roster {
  let roster = rosters.get(spec) ?? rosters.get(spec.objects);
  if (!roster) rosters.set(spec.objects, (roster = newRoster(spec.objects)));
  return roster;
}

export function objectCount(spec: SceneSpec): number {
  return rosterOf(spec).count;
}

/** The place in `spec.objects` of the object called `name`, or -1. */
export function objectIndex(spec: SceneSpec, name: string): number {
  const { indices, count } = rosterOf(spec);
  const index = indices.get(name) ?? count;
  return index < count ? index : -1;
}

export function findObject(spec: SceneSpec, name: string): ObjectSpec | undefined {
  const index = objectIndex(spec, name);
  return index < 0 ? undefined : rosterOf(spec).list[index];
}

/** A spec with one more object, whose name must be new. Its `objects` are copied out when they are first read. */
export function appendObject(spec: SceneSpec, object: ObjectSpec): SceneSpec {
  const own = rosterOf(spec);
  // Another spec may have grown the list. An empty one is never shared, since every scene starts from the same spec.
  const { list, indices } = own.count > 0 && own.count === own.list.length ? own : newRoster(spec.objects);
  indices.set(object.name, list.length);
  const roster = { list, indices, count: list.push(object) };
  let objects: ObjectSpec[] | undefined;
  const get = (): ObjectSpec[] => {
    if (!objects) rosters.set((objects = list.slice(0, roster.count)), roster);
    return objects;
  };
  const members = { ...Object.getOwnPropertyDescriptors(spec), objects: { get, enumerable: true } };
  const next = Object.defineProperties({}, members) as SceneSpec;
  rosters.set(next, roster);
  return next;
}
