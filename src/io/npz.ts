/** Recordings as .npz files: an array for each state key, and `time`, `contacts` and `meta`. */
import { unzipSync, zipSync, type Unzipped } from "fflate";
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { decodeNumbers, decodeString, encodeNumbers, encodeString } from "../base/npy.ts";
import type { Contact, StateArray } from "../index.ts";
import { vec3At } from "../math/vec3.ts";
import { MAX_RECORDING_BYTES } from "../model/spec/limits.ts";
import { checkRecording, drawnKeys, recorded_array, sizeOf, type Recording } from "./recording.ts";
import { firstCorrupt } from "./zip.ts";

const FORMAT = "alloy-rods.recording/";
const VERSION = 1;
/** The columns of `contacts`. `A` and `B` index `meta.contact_bodies`. */
const Column = {
  FRAME: 0,
  SLOT: 1,
  A: 2,
  B: 3,
  POS: 4,
  NORMAL: 7,
  FORCE: 10,
  DEPTH: 13,
  STUCK: 14,
  COUNT: 15,
} as const;
/** A fixed date makes equal recordings equal files. */
const FILE_DATE = new Date(2000, 0, 1);

const numbers = z.array(z.number());
const strings = z.array(z.string());
const index = z.int().min(0);
const rodSchema = z.object({
  name: z.string(),
  length: z.number().positive(),
  radius: numbers.min(2),
  tip_radius: z.number(),
  closed: z.boolean(),
});
const shapeSchema = z
  .object({
    body: z.string(),
    kind: z.enum(["plane", "box", "ellipsoid", "cylinder", "capsule", "mesh"]),
    half_extents: numbers.length(3),
    pos: numbers.length(3),
    quat_xyzw: numbers.length(4),
    vertices: numbers.optional(),
    faces: z.array(index).optional(),
    color: numbers.length(3).optional(),
  })
  .refine(({ vertices = [], faces = [] }) => faces.every((vertex) => 3 * vertex < vertices.length));
const metaSchema = z.object({
  scene: z.looseObject({ schema: z.string() }),
  geometry: z.object({ rods: z.array(rodSchema), shapes: z.array(shapeSchema) }),
  routes: z.record(z.string(), z.looseObject({ route: z.string(), solver: z.string(), reasons: strings })),
  worlds: z.array(index).min(1),
  health: z.array(z.looseObject({ severity: z.string(), seen_flags: strings, fixes: strings })),
  keys: strings,
  contact_bodies: strings,
});
type Meta = Omit<Recording, "frames" | "shapes"> & { keys: string[]; contact_bodies: string[] };

function contactTable({ frames }: Recording): { table: StateArray; bodies: string[] } {
  const bodies = new Map<string, number>();
  const indexOf = (name: string): number => bodies.get(name) ?? bodies.set(name, bodies.size).size - 1;
  const count = frames.reduce((sum, { contacts }) => sum + contacts.flat().length, 0);
  const data = new Float64Array(count * Column.COUNT);
  let row = 0;
  for (const [frame, { contacts }] of frames.entries()) {
    for (const [slot, list] of contacts.entries()) {
      for (const { a, b, pos, normal, force, depth, stuck } of list) {
        const values = [frame, slot, indexOf(a), indexOf(b), ...pos, ...normal, ...force, depth, Number(stuck)];
        data.set(values, Column.COUNT * row++);
      }
    }
  }
  return { table: { data, shape: [count, Column.COUNT] }, bodies: [...bodies.keys()] };
}

/** A recording as the bytes of an .npz file, which `numpy.load` opens. */
export function to_npz(recording: Recording): Uint8Array {
  checkRecording(recording, "to_npz");
  const { scene, geometry, routes, worlds, health, shapes, frames } = recording;
  const { table, bodies } = contactTable(recording);
  const keys = Object.keys(shapes);
  const meta = { format: FORMAT + VERSION, scene, geometry, routes, worlds, health, keys, contact_bodies: bodies };
  const files = {
    "meta.npy": encodeString(JSON.stringify(meta)),
    "time.npy": encodeNumbers({ data: Float64Array.from(frames, ({ time }) => time), shape: [frames.length] }),
    "contacts.npy": encodeNumbers(table),
    ...Object.fromEntries(keys.map((key) => [`${key}.npy`, encodeNumbers(recorded_array(recording, key))])),
  };
  return zipSync(files, { level: 1, mtime: FILE_DATE });
}

/** An opened file. Whatever it lacks is a `SceneError` that names it. */
class Archive {
  readonly #source: string;
  readonly #files: Unzipped;

  constructor(bytes: Uint8Array, source: string) {
    this.#source = source;
    if (bytes.length === 0) throw this.damaged("it is empty");
    if (bytes[0] !== 0x50 || bytes[1] !== 0x4b) throw this.foreign("it is no .npz file");
    let size = 0;
    let corrupt: string | undefined;
    try {
      this.#files = unzipSync(bytes, { filter: ({ originalSize }) => (size += originalSize) <= MAX_RECORDING_BYTES });
      corrupt = firstCorrupt(bytes, this.#files);
    } catch (cause) {
      throw this.damaged("it is cut short, or its archive is broken", cause);
    }
    if (corrupt !== undefined) throw this.damaged(`"${corrupt}" in it fails its checksum`);
    if (size > MAX_RECORDING_BYTES) {
      const fix = "record fewer frames or worlds.";
      throw new SceneError(`${source} unpacks to over ${MAX_RECORDING_BYTES} bytes.`, { fix });
    }
  }

  damaged(problem: string, cause?: unknown): SceneError {
    return new SceneError(`${this.#source} is damaged: ${problem}.`, { cause, fix: "copy or record it again." });
  }

  foreign(problem: string): SceneError {
    const fix = "give a file from --out FILE.npz, or from save() of alloy-rods/io.";
    return new SceneError(`${this.#source} is no alloy-rods recording: ${problem}.`, { fix });
  }

  /** The array `name`, whose shape has to start with `leading`. */
  numbers(name: string, leading: number[] = []): StateArray {
    try {
      if (!Object.hasOwn(this.#files, `${name}.npy`)) throw new Error("is missing");
      const array = decodeNumbers(this.#files[`${name}.npy`]);
      if (leading.every((length, axis) => array.shape[axis] === length)) return array;
      throw new Error(`has the shape (${array.shape.join(", ")}), which should start with (${leading.join(", ")})`);
    } catch (cause) {
      throw this.damaged(`the array "${name}" ${(cause as Error).message}`, cause);
    }
  }

  meta(): Meta {
    let meta: { format?: unknown };
    try {
      meta = JSON.parse(decodeString(this.#files["meta.npy"]));
    } catch {
      throw this.foreign('it has no "meta" array that describes it');
    }
    const format = String(meta?.format);
    if (!format.startsWith(FORMAT)) throw this.foreign(`its format is not "${FORMAT}${VERSION}"`);
    if (format !== FORMAT + VERSION) {
      const fix = "a newer alloy-rods wrote this file: upgrade to read it.";
      throw new SceneError(`${this.#source} has the format "${format}", and not "${FORMAT}${VERSION}".`, { fix });
    }
    const { error } = metaSchema.safeParse(meta);
    if (error) throw this.damaged(`meta.${error.issues[0].path.join(".")} is not valid`, error);
    return meta as Meta;
  }
}

function addContacts({ frames }: Recording, archive: Archive, bodies: string[]): void {
  const { data, shape } = archive.numbers("contacts");
  if (shape[1] !== Column.COUNT) throw archive.damaged(`the array "contacts" lacks its ${Column.COUNT} columns`);
  for (let at = 0; at < data.length; at += Column.COUNT) {
    const contact: Contact = {
      a: bodies[data[at + Column.A]],
      b: bodies[data[at + Column.B]],
      pos: vec3At(data, at + Column.POS),
      normal: vec3At(data, at + Column.NORMAL),
      force: vec3At(data, at + Column.FORCE),
      depth: data[at + Column.DEPTH],
      stuck: data[at + Column.STUCK] !== 0,
    };
    const list = frames[data[at + Column.FRAME]]?.contacts[data[at + Column.SLOT]];
    if (!list || !contact.a || !contact.b) throw archive.damaged("a contact names a frame or body that it lacks");
    list.push(contact);
  }
}

/** Refuses a file whose arrays do not fit what it says there is to draw. */
function checkDrawable({ geometry, shapes }: Recording, archive: Archive): void {
  const sizes = new Map(drawnKeys(geometry).map((key) => [key, key.endsWith(".pos") ? 3 : 4]));
  for (const { name, radius } of geometry.rods) {
    sizes.set(`${name}.points`, 3 * (radius.length + 1));
    sizes.set(`${name}.twist`, radius.length - 1).set(`${name}.tension`, radius.length);
  }
  for (const [key, size] of sizes) {
    if (!shapes[key] || sizeOf(shapes[key]) < size) throw archive.damaged(`the array "${key}" is missing or too short`);
  }
}

/**
 * Reads the bytes of an .npz recording. `source` names the file in errors.
 *
 * @throws `SceneError` if the file is cut short, is something else, or has a newer format.
 */
export function from_npz(bytes: Uint8Array | ArrayBuffer, source = "the file"): Recording {
  if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer)) {
    throw new SceneError("from_npz takes a file's bytes.", { field: "bytes", fix: "to read a path, use load(path)." });
  }
  const archive = new Archive(new Uint8Array(bytes), source);
  const { scene, geometry, routes, worlds, health, keys, contact_bodies } = archive.meta();
  if (health.length !== worlds.length) throw archive.damaged("meta.health lacks an entry for each world");
  const times = archive.numbers("time").data;
  if (times.length === 0 || !times.every((time, i) => Number.isFinite(time) && !(time <= times[i - 1]))) {
    throw archive.damaged("its times do not rise");
  }
  const arrays = keys.map((key) => ({ key, ...archive.numbers(key, [times.length, worlds.length]) }));
  const frames = Array.from(times, (time, frame) => {
    const part = (data: Float64Array, size = data.length / times.length): Float64Array =>
      data.slice(frame * size, (frame + 1) * size);
    const state = Object.fromEntries(arrays.map(({ key, data }) => [key, part(data)]));
    return { time, state, contacts: worlds.map(() => []) };
  });
  const shapes = Object.fromEntries(arrays.map(({ key, shape }) => [key, shape.slice(2)]));
  const recording = { scene, geometry, routes, worlds, health, shapes, frames };
  checkDrawable(recording, archive);
  addContacts(recording, archive, contact_bodies);
  return recording;
}
