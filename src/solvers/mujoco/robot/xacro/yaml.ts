/** YAML as `xacro.load_yaml` reads it. */
import { parseDocument, type ScalarTag } from "yaml";
import { FileProblem } from "../problem.ts";
import type { Value } from "./values.ts";

/** The tags that xacro adds, each with its size in radians or metres. */
const UNITS = { radians: 1, degrees: Math.PI / 180, meters: 1, millimeters: 1e-3, foot: 0.3048, inches: 0.0254 };

/** Python reads YAML 1.1, in which these are truth values too. */
const YES_OR_NO: ScalarTag = {
  tag: "tag:yaml.org,2002:bool",
  default: true,
  test: /^(yes|Yes|YES|on|On|ON|no|No|NO|off|Off|OFF)$/,
  resolve: (word) => /^(yes|on)$/i.test(word),
};

/** `compute` gives the number for the expression after a unit's tag. */
export function parseYaml(text: string, file: string, compute: (expression: string) => number): Value {
  const units = Object.entries(UNITS).map(([unit, size]) => ({
    tag: `!${unit}`,
    resolve: (expression: string) => size * compute(expression),
  }));
  try {
    const customTags = [YES_OR_NO, ...units];
    // The parser does not end a line at a lone carriage return.
    const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
      customTags,
      intAsBigInt: true,
      merge: true,
      resolveKnownTags: false,
      uniqueKeys: false,
    });
    const problem = [...document.errors, ...document.warnings].at(0);
    if (problem) throw problem;
    return document.toJS({ mapAsMap: true });
  } catch (error) {
    const cause = (error as Error).message.split("\n")[0].replace(/:$/, "");
    throw new FileProblem(`"${file}" is not valid YAML: ${cause}`, "correct that file.");
  }
}
