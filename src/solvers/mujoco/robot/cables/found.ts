/** A cable while its links are still bodies of the file. */
import type { Element } from "@xmldom/xmldom";
import { FileProblem } from "../problem.ts";

export interface FoundCable {
  /** What follows `<robot>_` in the rod's name. */
  name: string;
  /** How messages name it. */
  label: string;
  /** Its `<body>` elements from the first to the last. Each has a name. */
  links: Element[];
  /** The `<plugin>` element that gives it elasticity. */
  plugin?: Element;
  /** The settings of that plugin, by key. */
  config: Map<string, string>;
  /** The `<connect>` and `<weld>` elements on its links. Each has a name. */
  equalities: Element[];
  /** The motors on its sites and joints. Each has a name. */
  motors: Element[];
  /** Sentences for `routes()`. */
  notes: string[];
}

export const nameOf = (element: Element): string => element.getAttribute("name") ?? "";

/** An element as messages show it: `<weld name="plug">`. */
export function shown(element: Element): string {
  return nameOf(element) ? `<${element.tagName} name="${nameOf(element)}">` : `<${element.tagName}>`;
}

/** `remedy` is a change to the file that would do as well as building the rod oneself. */
export function cannotConvert(label: string, problem: string, remedy?: string): FileProblem {
  const byHand = "take the cable out of the file, and build it with add_rod and attach.";
  return new FileProblem(`${label} cannot become a rod: ${problem}`, remedy ? `${remedy}, or ${byHand}` : byHand);
}

/** A number as reasons give it. */
export const rounded = (value: number): number => Number(value.toPrecision(3));
