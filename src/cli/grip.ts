/** `alloy-rods grip`: how a twisted cable creeps in a held grip, beside the figures of alloy's report. */
import { Option } from "commander";
import { SceneError } from "../base/errors.ts";
import type { Flags } from "../index.ts";
import type { GripRigOptions } from "../scenes/index.ts";
import { columns, defineCommand, ExitCode, parser, positive, print, remark, type JsonOption } from "./command.ts";
import { recordingOption, recordOut, writeOut } from "./output.ts";

interface GripOptions extends JsonOption {
  hold: number;
  pads: GripRigOptions["pads"];
  out?: string;
  outRow: number;
}

/** The cable end's turn over the wrist's at three times, and the pads' depth. The report leaves some out. */
interface Figures {
  ramp_end: number;
  early: number;
  held: number | null;
  depth_m: number | null;
}

interface Row {
  name: string;
  route: GripRigOptions["route"];
  flags: Flags;
  /** The report's row for sliding pads and a 5 s hold, and what the report calls it. */
  report?: Figures & { name: string };
}

const EARLY = 0.7;
const REPORTED_HOLD = 5;

/** Every flag is given, so that the environment's variables do not change a row. */
const DEFAULTS = { route: "auto", chain_grip: true, impratio: 300, stick_anchor: true } as const;

function reported(
  name: string,
  ramp_end: number,
  early: number,
  held: number | null,
  depth_m: number | null,
): Row["report"] {
  return { name, ramp_end, early, held, depth_m };
}

const ANCHORED = reported("GPU, with its anchor", 1, 1, 1, 1e-4);
const ROWS: Row[] = [
  { name: "chain", route: "chain", flags: {}, report: ANCHORED },
  { name: "chain, restick 0.5", route: "chain", flags: { stick_anchor: { restick: 0.5 } }, report: ANCHORED },
  {
    name: "chain, ALLOY_STICK_ANCHOR=0",
    route: "chain",
    flags: { stick_anchor: false },
    report: reported("CPU", 1, 0.9997, 0.9931, 1e-4),
  },
  {
    name: "the same, ALLOY_IMPRATIO=30",
    route: "chain",
    flags: { stick_anchor: false, impratio: 30 },
    report: reported("GPU, before its anchor", 0.9976, 0.9828, 0.8651, 1e-4),
  },
  {
    name: "chain, ALLOY_CHAIN_GRIP=0",
    route: "chain",
    flags: { chain_grip: false },
    report: reported("before the rule", 0.5, 0.08, null, 1.54e-3),
  },
  { name: "rod_vbd", route: "rod_vbd", flags: {}, report: reported("rod_vbd", 1.01, 1.02, null, null) },
  { name: "coupled", route: "coupled", flags: {} },
];

async function measure({ route, flags }: Row, { hold, pads, out }: GripOptions): Promise<Figures & { ok: boolean }> {
  const [{ build }, { grip_rig, read_grip, twist_grip }] = await Promise.all([
    import("../index.ts"),
    import("../scenes/index.ts"),
  ]);
  const sim = await build(grip_rig({ route, pads }), { device: "cpu", threads: 1, flags: { ...DEFAULTS, ...flags } });
  try {
    const writeRecording = await recordOut(sim, out);
    await twist_grip(sim);
    const rampEnd = await read_grip(sim);
    await sim.run(EARLY);
    const early = await read_grip(sim);
    await sim.run(hold - EARLY);
    const held = await read_grip(sim);
    await writeRecording();
    return {
      ramp_end: rampEnd.follow,
      early: early.follow,
      held: held.follow,
      depth_m: early.depth,
      ok: sim.check().ok,
    };
  } finally {
    sim.close();
  }
}

function cells(figures: Figures | undefined): string[] {
  const follows = [figures?.ramp_end, figures?.early, figures?.held].map((follow) => follow?.toFixed(4) ?? "-");
  return [...follows, figures?.depth_m ? `${(1e3 * figures.depth_m).toFixed(2)} mm` : "-"];
}

async function run(options: GripOptions): Promise<void> {
  if (options.hold < EARLY) {
    throw new SceneError(`--hold must be at least ${EARLY}, got ${options.hold}.`, {
      field: "hold",
      fix: "give the hold in seconds, for example --hold 5.",
    });
  }
  const rows = [];
  for (const row of ROWS) {
    remark(`Measuring ${row.name} ...`);
    const report = options.pads === "sliding" ? row.report : undefined;
    const out = row === ROWS[options.outRow - 1] ? options.out : undefined;
    rows.push({ ...row, ...(await measure(row, { ...options, out })), report });
  }
  const headings = (hold: number): string[] => ["ramp's end", `${EARLY} s held`, `${hold} s held`, "pad depth"];
  const table = columns([
    ["measured now", ...headings(options.hold), "|", "alloy's report", ...headings(REPORTED_HOLD)],
    ...rows.map((row) => [
      row.name + (row.ok ? "" : " (INVALID)"),
      ...cells(row),
      "|",
      row.report?.name ?? "-",
      ...cells(row.report),
    ]),
  ]);
  const title = `A wrist with ${options.pads} pads twists a USB cable by 0.3 rad and holds it. The cable end's turn over the wrist's:`;
  const data = { pads: options.pads, hold_s: options.hold, rows };
  await writeOut(options.out, () => JSON.stringify(data));
  print(options, data, [title, "", ...table]);
  if (rows.some(({ ok }) => !ok)) process.exitCode = ExitCode.FAILED;
}

export const gripCommand = defineCommand(
  "grip",
  "measure how a held cable creeps, for each route and flag",
  "",
  "--hold 60",
)
  .option("--hold <seconds>", "how long the grip holds after the twist", positive, REPORTED_HOLD)
  .addOption(new Option("--pads <kind>", "the gripper's pads").choices(["sliding", "welded"]).default("sliding"))
  .addOption(recordingOption())
  .option(
    "--out-row <number>",
    "the row of the table whose run --out records",
    parser(`a whole number from 1 to ${ROWS.length}`, (row) => row - 1 in ROWS),
    1,
  )
  .action(run);
