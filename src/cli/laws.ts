/** `alloy-rods laws`: runs the library's laws as acceptance tests. */
import { Option } from "commander";
import type { LawInfo, LawReport, LawResult } from "../laws/index.ts";
import {
  columns,
  defineCommand,
  deviceOption,
  ExitCode,
  print,
  showProgress,
  whole,
  type JsonOption,
} from "./command.ts";
import { writablePath } from "./paths.ts";

interface LawsOptions extends JsonOption {
  list?: boolean;
  full?: boolean;
  seed?: number;
  device?: "cpu" | "gpu" | "auto";
  junit?: string;
}

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

function listLines(laws: LawInfo[]): string[] {
  const rows = laws.flatMap(({ id, group, claim, ranges }) => {
    const drawn = Object.entries(ranges).map(([name, range]) => `${name} ${range}`);
    return [[id, group, claim], ...(drawn.length > 0 ? [["", "", `  over ${drawn.join(", ")}`]] : [])];
  });
  return columns(rows);
}

function failureLines({ failure, counterexample = {}, cause, repeat }: LawResult): string[] {
  return [
    `failed: ${failure}`,
    ...(Object.keys(counterexample).length > 0 ? [`case:   ${JSON.stringify(counterexample)}`] : []),
    ...(cause ? [`why:    ${cause}. Without it this case passes.`] : []),
    `repeat: ${repeat}`,
  ];
}

/** A law's row of the table, and under it the figures or the failure. */
function resultLines(law: LawResult, figures: string[]): string[] {
  const verdict = law.passed ? "ok" : law.skipped ? "skip" : "FAIL";
  const cost = law.skipped ? "" : `${count(law.cases, "case").padStart(8)} ${law.wall_s.toFixed(1).padStart(5)} s`;
  const row = `${verdict.padEnd(5)}${law.id.padEnd(5)}${cost.padEnd(16)}  `;
  const details = law.passed ? figures : law.skipped ? [law.skipped] : failureLines(law);
  return [row + law.claim, ...details.map((line) => `${" ".repeat(row.length + 2)}${line}`)];
}

function summaryLines({ passed, failed, skipped, seed, device, flags, laws }: LawReport): string[] {
  const seconds = laws.reduce((total, { wall_s }) => total + wall_s, 0);
  const causes = new Set(laws.flatMap(({ cause }) => cause ?? []));
  return [
    "",
    `flags: ${JSON.stringify(flags)}`,
    `${passed} passed, ${failed} failed, ${skipped} skipped on the ${device.toUpperCase()} in ${seconds.toFixed(0)} s, with --seed ${seed}`,
    ...[...causes].map((cause) => {
      const ids = laws.filter((law) => law.cause === cause).map(({ id }) => id);
      return `${cause} is why ${ids.join(", ")} ${ids.length === 1 ? "fails" : "fail"}.`;
    }),
  ];
}

/** The report in JUnit's XML, with a suite for each group. */
async function junit({ laws, seed, device, flags, full }: LawReport): Promise<string> {
  const { DOMImplementation, XMLSerializer } = await import("@xmldom/xmldom");
  const xml = new DOMImplementation().createDocument(null, "");
  const append = (
    parent: Pick<typeof xml, "appendChild">,
    tag: string,
    attributes: object,
  ): ReturnType<typeof xml.createElement> => {
    const element = xml.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    parent.appendChild(element);
    return element;
  };
  const totals = (some: LawResult[]): object => ({
    tests: some.length,
    failures: some.filter(({ failure }) => failure !== undefined).length,
    skipped: some.filter(({ skipped }) => skipped).length,
    time: some.reduce((total, { wall_s }) => total + wall_s, 0).toFixed(3),
  });
  const root = append(xml, "testsuites", { name: "alloy-rods laws", ...totals(laws) });
  for (const group of new Set(laws.map((law) => law.group))) {
    const members = laws.filter((law) => law.group === group);
    const suite = append(root, "testsuite", { name: group, ...totals(members) });
    const properties = append(suite, "properties", {});
    for (const [name, value] of Object.entries({ seed, device, full, flags: JSON.stringify(flags) })) {
      append(properties, "property", { name, value });
    }
    for (const law of members) {
      const test = append(suite, "testcase", {
        name: `${law.id} ${law.claim}`,
        classname: group,
        time: law.wall_s.toFixed(3),
      });
      if (law.skipped) append(test, "skipped", { message: law.skipped });
      else if (!law.passed)
        append(test, "failure", { message: law.failure }).textContent = failureLines(law).join("\n");
    }
  }
  return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(xml)}\n`;
}

export const lawsCommand = defineCommand(
  "laws",
  "run the library's laws as acceptance tests of this machine and its ALLOY_ variables",
  "grip-creep friction-limit anchor",
  "G6 --full --seed 7",
)
  .argument(
    "[groups...]",
    "grip-creep, friction-limit, anchor, routes, rods, coupling, knot, or laws' ids (default: all)",
  )
  .addOption(
    new Option("--list", "list the laws and their ranges, and run none").conflicts(["full", "seed", "device", "junit"]),
  )
  .option("--full", "long holds and many drawn cases")
  .option("--seed <number>", "the seed of the drawn cases (default: a new one)", whole)
  .addOption(deviceOption())
  .option("--junit <file.xml>", "write the results as JUnit XML", writablePath(["xml"]))
  .action(async (groups: string[], { list, full, seed, device, ...output }: LawsOptions) => {
    const { laws, run_laws } = await import("../laws/index.ts");
    const { describeFigure } = await import("../laws/trial.ts");
    if (list) return print(output, laws(groups), listLines(laws(groups)));

    let group: string | undefined;
    function on_progress(law: LawResult, done: number, total: number): void {
      showProgress();
      if (!output.json) {
        const heading = law.group === group ? [] : [...(group ? [""] : []), law.group];
        print({}, undefined, [...heading, ...resultLines(law, law.figures.map(describeFigure))]);
      }
      group = law.group;
      if (done < total) showProgress(done / total);
    }
    const report = await run_laws({ groups, full, seed, device, on_progress });
    print(output, report, summaryLines(report));
    if (output.junit) await (await import("../base/files.node.ts")).writeWhole(output.junit, await junit(report));
    if (report.failed > 0) process.exitCode = ExitCode.FAILED;
  });
