/**
 * Finds the files that a robot's file names. Such paths were mostly written for another machine, so after the exact
 * place it tries the folders nearby, and ignores letter case.
 */
import { listFolder, locate, readBytes } from "../../../base/files.ts";
import { decode } from "../../../base/text.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";

/** How many folders above the robot's file are searched. */
const LEVELS = 4;
/** Where a workspace or an installation keeps its packages. */
const PACKAGE_HOMES = [[], ["src"], ["share"]];

export interface Found {
  /** Its path, URL or key in `files`. */
  location: string;
  bytes: Uint8Array;
}

function segmentsOf(reference: string): string[] {
  const decoded = reference.replace(
    /(%[\da-f]{2})+/gi,
    (escaped) => new URLSearchParams(`=${escaped}`).get("") ?? escaped,
  );
  return decoded.split(/[\\/]/).filter((segment) => segment !== "" && segment !== ".");
}

/** A reference's package, if it has one, and the parts of its path. */
function parse(reference: string): { pack?: string; segments: string[]; absolute: boolean } {
  const path = reference
    .trim()
    .replace(/^file:\/\//i, "")
    .replace(/^\$\(find(?:-pkg-share)? ([^)]+)\)/, "package://$1");
  const inPackage = /^(?:package|model):\/\/(.*)/i.exec(path);
  if (!inPackage) return { segments: segmentsOf(path), absolute: /^([a-z]:)?[\\/]/i.test(path) };
  const [pack, ...segments] = segmentsOf(inPackage[1]);
  return { pack, segments, absolute: false };
}

export const folderOf = (location: string): string => location.replace(/[^\\/]*$/, "");
const isUrl = (location: string): boolean => /^[a-z][a-z\d+.-]+:/i.test(location);
const sameName = (a: string, b: string): boolean => a.toLowerCase().normalize() === b.toLowerCase().normalize();

/** Many servers answer every unknown path with their index page. */
function isWebPage(bytes: Uint8Array): boolean {
  return /<(!doctype html|html|script)\b/i.test(decode(bytes.subarray(0, 1024)));
}

export class Finder {
  /** The folder of the robot's own file, ending in a separator. */
  folder: string;
  readonly #robot: RobotSpec;
  readonly #base: string | undefined;
  readonly #listings = new Map<string, Promise<string[]>>();

  constructor(robot: RobotSpec, base: string | undefined) {
    this.#robot = robot;
    this.#base = base;
    this.folder = folderOf(locate("robot", base));
  }

  /** Whether looking for a file means downloading it. */
  get remote(): boolean {
    return isUrl(this.folder);
  }

  /** Reads the robot's own file, from `files` if it is there. */
  async open(path: string): Promise<Found> {
    const given = this.#given(segmentsOf(path));
    if (given) return given;
    const location = locate(path, this.#base);
    this.folder = folderOf(location);
    return { location, bytes: await readBytes(location) };
  }

  /** `homes` are folders, relative to the robot's or absolute, that are tried first. */
  async find(reference: string, homes: string[] = []): Promise<Found | undefined> {
    const { pack, segments } = parse(reference);
    const given = this.#given(pack ? [pack, ...segments] : segments);
    if (given || segments.length === 0) return given;
    const tried = new Set<string>();
    for (const [folder, path] of this.#places(reference, homes)) {
      const location = isUrl(folder)
        ? new URL(path.map(encodeURIComponent).join("/"), folder).href
        : await this.#onDisk(folder, path);
      if (location === undefined || tried.has(location)) continue;
      tried.add(location);
      const bytes = await readBytes(location).catch(() => undefined);
      if (bytes && !(isUrl(location) && isWebPage(bytes))) return { location, bytes };
    }
    return undefined;
  }

  /** The entry of `files` whose name ends the path, or ends in it. The longest match wins, then the exact spelling. */
  #given(path: string[]): Found | undefined {
    const matches = Object.entries(this.#robot.files ?? {}).flatMap(([name, contents]) => {
      const { pack, segments } = parse(name);
      const own = (pack ? [pack, ...segments] : segments).filter((segment) => segment !== "..");
      const wanted = path.filter((segment) => segment !== "..");
      const length = Math.min(own.length, wanted.length);
      const [ownEnd, wantedEnd] = [own.slice(-length).join("/"), wanted.slice(-length).join("/")];
      if (length === 0 || !sameName(ownEnd, wantedEnd)) return [];
      return { name, contents, score: 4 * length + 2 * Number(own.length === length) + Number(ownEnd === wantedEnd) };
    });
    const best = matches.sort((a, b) => b.score - a.score).at(0);
    if (!best) return undefined;
    const bytes = typeof best.contents === "string" ? new TextEncoder().encode(best.contents) : best.contents;
    return { location: best.name, bytes };
  }

  /** A folder and a path in it for each place where the file may be, the likeliest first. */
  *#places(reference: string, homes: string[]): Generator<[string, string[]]> {
    const { pack, segments, absolute } = parse(reference);
    const above = Array.from({ length: LEVELS + 1 }, (_, level) => this.folder + "../".repeat(level));
    if (pack !== undefined) {
      const named = Object.entries(this.#robot.packages ?? {}).find(([name]) => sameName(name, pack));
      if (named) return yield [folderOf(locate(`${named[1]}/file`, this.#base)), segments];
      for (const folder of above) for (const home of PACKAGE_HOMES) yield [folder, [...home, pack, ...segments]];
    } else if (absolute) {
      yield /^[a-z]:$/i.test(segments[0])
        ? [`${segments[0]}/`, segments.slice(1)]
        : [this.remote ? new URL("/", this.folder).href : "/", segments];
    }
    for (const home of homes) yield [folderOf(locate(`${home || "."}/file`, this.folder)), segments];
    // The package's folder may have another name, or the path may start on another machine.
    for (let start = 0; start < Math.max(1, segments.length - 1); start++) {
      for (const folder of above) yield [folder, segments.slice(start)];
    }
    yield [this.folder, segments.slice(-1)];
    yield [this.folder, ["meshes", ...segments.slice(-1)]];
  }

  /** The path as the disk spells it, if it is there. */
  async #onDisk(folder: string, path: string[]): Promise<string | undefined> {
    let location = folder.replace(/[\\/]$/, "");
    for (const segment of path) {
      const listing = this.#listings.get(location) ?? listFolder(`${location}/`);
      this.#listings.set(location, listing);
      const names = await listing;
      // A folder may let us through without showing what it holds.
      const exact = segment === ".." || names.length === 0 || names.includes(segment);
      const name = exact ? segment : names.find((entry) => sameName(entry, segment));
      if (name === undefined) return undefined;
      location += `/${name}`;
    }
    return location;
  }
}
