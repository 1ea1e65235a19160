/**
 * Finds the files that a robot's file names. Such paths were mostly written for another machine, so after the exact
 * place it tries the folders nearby, and ignores letter case.
 */
import { listFolder, locate, readBytes } from "../../../base/files.ts";
import { decode } from "../../../base/text.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import { FileProblem } from "./problem.ts";

/** How many folders above the robot's file are searched. */
const LEVELS = 4;
/** Where a workspace or an installation keeps its packages. */
const PACKAGE_HOMES = [[], ["src"], ["share"]];
/** How many files and folders of a package are looked through for a file that is not where its path says. */
const MAX_SEARCHED = 20_000;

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
  /** The `package://` paths that were wrong, each with the file that was taken for it. */
  readonly strays = new Map<string, string>();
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
    const found = (await this.#nearby(reference, homes)) ?? (await this.#onlyNamesake(reference));
    if (!found || !pack || segments.includes("..")) return found;
    const end = segmentsOf(found.location).slice(-segments.length);
    if (!sameName(end.join("/"), segments.join("/"))) this.strays.set(reference, found.location);
    return found;
  }

  /** As {@link find}, for a file that must be there. `what` names it in the error. */
  async need(what: string, reference: string, homes: string[] = []): Promise<Found> {
    const found = await this.find(reference, homes);
    if (found) return found;
    const { pack } = parse(reference);
    const namesakes = await this.#namesakes(reference);
    const fix =
      namesakes.length > 1
        ? `correct the path: the package has ${namesakes.slice(0, 5).join(" and ")}.`
        : pack
          ? `give the folder of "${pack}" in packages, or the file itself in files.`
          : "correct the path, or give the file itself in files.";
    throw new FileProblem(`${what} "${reference}" cannot be found`, fix);
  }

  async #onlyNamesake(reference: string): Promise<Found | undefined> {
    const [location, other] = await this.#namesakes(reference);
    if (location === undefined || other !== undefined) return undefined;
    if (Object.hasOwn(this.#robot.files ?? {}, location)) return this.#given(segmentsOf(location));
    return readBytes(location).then(
      (bytes) => ({ location, bytes }),
      () => undefined,
    );
  }

  /** The files anywhere in a reference's package that have its file's name. */
  async #namesakes(reference: string): Promise<string[]> {
    const { pack, segments } = parse(reference);
    if (pack === undefined) return [];
    const matches = (path: string): boolean => sameName(path.replace(/.*[\\/]/, ""), segments.at(-1) ?? "");
    const given = Object.keys(this.#robot.files ?? {}).filter(
      (name) => segmentsOf(name).includes(pack) && matches(name),
    );
    const root = given.length > 0 || this.remote ? undefined : await this.#packageFolder(pack);
    if (root === undefined) return given;
    const paths = [root];
    for (const path of paths) {
      for (const name of await this.#list(path)) if (!name.startsWith(".")) paths.push(`${path}/${name}`);
      // In part of a package, a match may not be the only one.
      if (paths.length > MAX_SEARCHED) return [];
    }
    return paths.slice(1).filter(matches);
  }

  /** The folder in `packages`, else one nearby with the package's name, or with a package.xml that gives that name. */
  async #packageFolder(pack: string): Promise<string | undefined> {
    const named = this.#named(pack);
    if (named) return named.slice(0, -1);
    for (const folder of this.#above()) {
      const manifest = await readBytes(`${folder}package.xml`).then(decode, () => "");
      if (/<name>\s*([^<\s]*)/.exec(manifest)?.[1] === pack) return folder.slice(0, -1);
      for (const home of PACKAGE_HOMES) {
        const location = await this.#onDisk(folder, [...home, pack]);
        if (location !== undefined && (await this.#list(location)).length > 0) return location;
      }
    }
    return undefined;
  }

  #named(pack: string): string | undefined {
    const named = Object.entries(this.#robot.packages ?? {}).find(([name]) => sameName(name, pack));
    return named && folderOf(locate(`${named[1]}/file`, this.#base));
  }

  #above(): string[] {
    return Array.from({ length: LEVELS + 1 }, (_, level) => this.folder + "../".repeat(level));
  }

  #list(folder: string): Promise<string[]> {
    const listing = this.#listings.get(folder) ?? listFolder(`${folder}/`);
    this.#listings.set(folder, listing);
    return listing;
  }

  async #nearby(reference: string, homes: string[]): Promise<Found | undefined> {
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
    const above = this.#above();
    if (pack !== undefined) {
      const named = this.#named(pack);
      if (named) return yield [named, segments];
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
      const names = await this.#list(location);
      // A folder may let us through without showing what it holds.
      const exact = segment === ".." || names.length === 0 || names.includes(segment);
      const name = exact ? segment : names.find((entry) => sameName(entry, segment));
      if (name === undefined) return undefined;
      location += `/${name}`;
    }
    return location;
  }
}
