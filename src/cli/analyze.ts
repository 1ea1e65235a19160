/** `alloy-rods analyze`: the knot metrics of a file of points. */
import { SceneError } from "../base/errors.ts";
import type { KnotAnalysis } from "../knots/index.ts";
import { columns, count, defineCommand, listOf, print, remark, type JsonOption } from "./command.ts";

interface AnalyzeOptions extends JsonOption {
  closed?: boolean;
  columns?: number[];
}

function describe(curves: KnotAnalysis[]): string[] {
  const rows = curves.map((curve, i) => [
    String(i + 1),
    curve.closed ? "ring" : "open",
    curve.knot_type.name,
    String(curve.knot_type.determinant),
    curve.writhe.toFixed(3),
    String(curve.crossings),
    curve.length.toPrecision(5),
    curve.length_ratio.toFixed(3),
    curve.knot_position?.toFixed(2) ?? "-",
  ]);
  const heading = ["curve", "ends", "knot", "determinant", "writhe", "crossings", "length", "length ratio", "position"];
  const notes = curves.flatMap(({ knot_type: { note } }, i) => (note ? [`Curve ${i + 1}: ${note}`] : []));
  return [...columns([heading, ...rows]), ...notes];
}

async function run(path: string, options: AnalyzeOptions): Promise<void> {
  const [{ readText }, { parsePoints }, { analyze }] = await Promise.all([
    import("../base/files.node.ts"),
    import("../io/points.ts"),
    import("../knots/index.ts"),
  ]);
  const chosen = options.columns?.map((column) => column - 1);
  const file = parsePoints(await readText(path), path, chosen);
  for (const note of file.notes) remark(`Note: ${note}`);
  const curves = file.curves.map((points, i) => {
    try {
      return { point_count: points.length, ...analyze(points, { closed: options.closed }) };
    } catch (error) {
      if (!(error instanceof SceneError)) throw error;
      throw new SceneError(`${path}, curve ${i + 1}: ${error.message}`, { fix: error.fix, field: error.field });
    }
  });
  print(options, { curves }, describe(curves));
}

export const analyzeCommand = defineCommand("analyze", "print the knot metrics of a file of points", "rope.csv")
  .argument("<points>", "a table of x, y, z (CSV, text or XYZ) or JSON; - reads standard input")
  .option("--closed", "take each curve as a ring (default: only if its last point repeats its first)")
  .option("--columns <x,y,z>", "the table's columns that hold x, y and z, counted from 1", listOf(count, 3))
  .action(run);
