/** What the readers of URDF and MJCF share. */
import type { Element } from "@xmldom/xmldom";
import { suggestNames } from "../../../base/suggest.ts";
import { decode } from "../../../base/text.ts";
import type { CableDescription } from "../../../model/robot/cable.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import type { Files } from "../wasm/module.ts";
import { parseXml } from "../xml.ts";
import type { Finder } from "./finder.ts";
import { FileProblem } from "./problem.ts";

/** Bodies nested much deeper than this overflow MuJoCo's stack. */
export const MAX_NESTED = 128;

/** The first geom group that MuJoCo does not draw. A URDF's collision shapes join it. */
export const COLLISION_GROUP = 3;

/** Gathers what reading one robot yields beside its MJCF. */
export interface Reading {
  finder: Finder;
  /** The `args` option. */
  args: RobotSpec["args"];
  /** The `<robot>` element, if the MJCF was made from a URDF. It has the visuals. */
  urdf?: Element;
  /** The cables that were taken out of the MJCF. */
  cables?: CableDescription[];
  /** That of an MJCF file. */
  impratio?: number;
  /** The files that the MJCF names. */
  files: Files;
  /** Sentences for `routes()`. */
  notes: string[];
  /** Those that are also printed, because they point to a likely mistake. */
  warnings: Set<string>;
  /** Whether the robot is read to be drawn, rather than stepped. */
  drawing?: boolean;
  /** The visual meshes that were left out, each with the reason. */
  skipped: Set<string>;
  /** Meshes that could not be read, by their name in the MJCF. That is an error only if something collides with one. */
  unreadable: Map<string, { reference: string; problem: Error }>;
}

export function startReading({ args }: RobotSpec, finder: Finder): Reading {
  return { finder, args, files: {}, notes: [], warnings: new Set(), skipped: new Set(), unreadable: new Map() };
}

/** Prints the warnings, and adds them to the notes. */
export function announce({ finder, warnings, notes }: Reading, robot: string): void {
  const found = Array.from(finder.strays, ([reference, location]) => `"${reference}" as ${location}`);
  if (found.length > 0) warnings.add(`paths that lead nowhere are taken by their file's name: ${found.join(", ")}`);
  for (const warning of warnings) console.warn(`alloy-rods: robot "${robot}": ${warning}.`);
  notes.push(...warnings);
}

/** Refuses any of the `args` option that is not `known`. Only a xacro file knows any. */
export function refuseArgs({ args = {} }: Reading, known?: Set<string>): void {
  const stray = Object.keys(args).find((name) => !known?.has(name));
  if (stray === undefined) return;
  throw new FileProblem(
    `args names "${stray}", but ${known ? "the file has no such argument" : "only a xacro file has arguments"}`,
    suggestNames(stray, known ?? [], "leave out args."),
  );
}

export function tooDeep(): FileProblem {
  return new FileProblem(`its links are nested more than ${MAX_NESTED} deep`, "model a long chain as a rod instead.");
}

/** The root element of an XML file. `what` names it in an error. */
export function readXml(contents: Uint8Array | string, what: string): Element {
  try {
    return parseXml(typeof contents === "string" ? contents : decode(contents));
  } catch (error) {
    throw new FileProblem(`${what} is not valid XML: ${(error as Error).message}`, "give a whole MJCF or URDF file.");
  }
}
