/** `alloy-rods fit`: turns a recorded or plotted path into a command. */
import { basename, dirname, extname, join, resolve } from "node:path";
import { SceneError } from "../base/errors.ts";
import { readableJson } from "../base/json.ts";
import type { PathSamples, ThrowFit } from "../search/index.ts";
import { anyNumber, commandLine, count, defineCommand, listOf, print, remark } from "./command.ts";
import { outOption, writeOut } from "./output.ts";
import { writablePath } from "./paths.ts";
import { throwOptionsOf, withThrowFlags, type ThrowFlags } from "./throws.ts";

interface FitFlags extends ThrowFlags {
  columns?: number[];
  unit?: string;
  timeUnit?: string;
  xTicks?: number[];
  yTicks?: number[];
  colors?: string[];
  points?: number;
  offset?: number[];
  overlay?: string;
  out?: string;
}

/** Samples, and how to draw a fit over them. */
interface Source {
  samples: PathSamples;
  draw(fit: ThrowFit): string | Uint8Array;
  /** Where the drawing goes. */
  overlay?: string;
}

/** A fit that misses by more than this many metres gets a remark. */
const POOR_FIT = 0.05;
const PICTURES = /\.(png|jpe?g|gif|bmp|tiff?|webp|pdf|svg)$/i;

function refuseFlags(flags: FitFlags, names: (keyof FitFlags)[], kind: string, overlay: string): void {
  const stray = names
    .find((name) => flags[name] !== undefined)
    ?.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
  if (stray) throw new SceneError(`--${stray} does not apply to a ${kind}.`, { fix: "leave it out." });
  if (flags.overlay && extname(flags.overlay).toLowerCase() !== overlay) {
    throw new SceneError(`a ${kind}'s overlay is a ${overlay} file.`, { fix: `end its name in ${overlay}.` });
  }
}

async function fromFigure(bytes: Uint8Array, name: string, flags: FitFlags): Promise<Source> {
  const { samples_from_png } = await import("../search/index.ts");
  refuseFlags(flags, ["columns", "unit", "timeUnit"], "figure", ".png");
  if (!flags.xTicks || !flags.yTicks) {
    throw new SceneError(`${name} is a figure, so the values of its tick marks are needed.`, {
      fix: "give each axis's first and last, in seconds and metres: for example --x-ticks 0,0.7 --y-ticks -0.25,1.",
    });
  }
  const samples = samples_from_png(bytes, { name, x_ticks: flags.xTicks, y_ticks: flags.yTicks, colors: flags.colors });
  const usual = join(
    dirname(flags.out ?? "."),
    `${name === "-" ? "figure" : basename(name, extname(name))}-overlay.png`,
  );
  return { samples, draw: ({ fitted }) => samples.overlay(fitted), overlay: flags.overlay ?? usual };
}

async function fromTable(bytes: Uint8Array, name: string, flags: FitFlags): Promise<Source> {
  const [{ samples_from_csv }, { drawCharts }] = await Promise.all([
    import("../search/index.ts"),
    import("../io/svg.ts"),
  ]);
  refuseFlags(flags, ["xTicks", "yTicks", "colors"], "table", ".svg");
  const samples = samples_from_csv(bytes, {
    name,
    columns: flags.columns,
    unit: flags.unit,
    time_unit: flags.timeUnit,
  });
  const line = (name: string, { times, points }: PathSamples, k: number) => ({
    name,
    x: times.map((time) => time - times[0]),
    y: points.map((point) => point[k]),
  });
  const draw = ({ fitted }: ThrowFit): string =>
    drawCharts(
      ["x", "y", "z"].map((title, k) => {
        return {
          title,
          x_label: "time (s)",
          y_label: "m",
          series: [line("samples", samples, k), line("fit", fitted, k)],
        };
      }),
    );
  return { samples, draw, overlay: flags.overlay };
}

async function run(file: string, flags: FitFlags): Promise<void> {
  const [{ fit_throw }, { readInput, writeWhole }, { hasPngSignature }] = await Promise.all([
    import("../search/index.ts"),
    import("../base/files.node.ts"),
    import("fast-png"),
  ]);
  if (flags.overlay && resolve(flags.overlay) === resolve(file)) {
    throw new SceneError(`--overlay would replace ${file}.`, { fix: "give it another name." });
  }
  const bytes = await readInput(file);
  const read = hasPngSignature(bytes) || PICTURES.test(file) ? fromFigure : fromTable;
  const { samples, draw, overlay } = await read(bytes, file, flags);
  for (const note of samples.notes ?? []) remark(`Note: ${note}`);
  const fit = fit_throw(samples, { ...(await throwOptionsOf(flags)), count: flags.points, offset: flags.offset });
  const { max_residual, rms_residual } = fit;
  const command = { ...fit.command, derived_by: [commandLine()] };
  await writeOut(flags.out, () => readableJson(command));
  if (overlay) await writeWhole(overlay, draw(fit));
  const data = { command, max_residual, rms_residual, samples: samples.times.length, overlay };
  print(flags, data, [flags.out ? `Wrote ${flags.out}.` : readableJson(command)]);

  const mm = (metres: number): string => `${(1000 * metres).toFixed(2)} mm`;
  remark(`Residual over ${data.samples} samples: ${mm(rms_residual)} rms, ${mm(max_residual)} at most.`);
  if (overlay) remark(`Check it against ${overlay}.`);
  if (max_residual > POOR_FIT) remark("That is a poor fit. Cut the samples down to the throw, or raise --points.");
  if (command.control_points[0][2] < command.rope.length) {
    remark(`The rope would start on the ground. --offset 0,0,${command.rope.length} lifts the throw by its length.`);
  }
}

export const fitCommand = withThrowFlags(
  defineCommand(
    "fit",
    "turn a table of t, x, y, z, or a PNG of their plot, into a command",
    "throw.csv --out throw.json",
    "figure.png --x-ticks 0,0.7 --y-ticks -0.25,1 --offset 0,0,1.1 --out throw.json",
  ).argument("<file>", "a table or a PNG, or - for standard input"),
  "digitized; it gives all but the curve",
)
  .option("--columns <t,x,y,z>", "a table's columns, counted from 1 (default: by its header)", listOf(count, 4))
  .option("--unit <name>", "a table's unit of length: m, cm, mm, in or ft (default: by its header, or m)")
  .option("--time-unit <name>", "a table's unit of time: s, ms, us or ns (default: by its header, or s)")
  .option("--x-ticks <seconds>", "a figure's tick values across: all, or the first and last", listOf(anyNumber))
  .option("--y-ticks <metres>", "a figure's tick values up: all, or the first and last", listOf(anyNumber))
  .option("--colors <x,y,z>", "the curves' colours, by name or as #rrggbb (default: red,green,blue)", listOf(String, 3))
  .option("--points <count>", "how many control points to fit (default: 8)", count)
  .option("--offset <x,y,z>", "add this many metres to the curve", listOf(anyNumber, 3))
  .option(
    "--overlay <file>",
    "draw the fit over a table (.svg) or a figure (.png; default: NAME-overlay.png)",
    writablePath(["png", "svg"]),
  )
  .addOption(outOption("the command file"))
  .action(run);
