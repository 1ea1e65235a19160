import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { SceneError } from "../../src/index.ts";
import { bezier } from "../../src/motion/index.ts";
import { throw_command } from "../../src/scenes/index.ts";
import { fit_throw, samples_from_csv } from "../../src/search/index.ts";
import { workFolder } from "../support/cli.ts";
import { dataPath, NO_DATA } from "../support/data.ts";
import { distance, sample } from "../support/index.ts";

const { cli, path } = workFolder();
const PAPER = throw_command({ command: "digitized" });
const curveOf = ({ control_points, duration }) => bezier(control_points, { duration }).position;
const missOf = (command) =>
  Math.max(...sample(70, (s) => distance(curveOf(command)(0.7 * s), curveOf(PAPER)(0.7 * s))));

const rows = sample(35, (s) => [0.7 * s, ...curveOf(PAPER)(0.7 * s)]);
const table = (header, cells, end = "\n") => [header, ...rows.map(cells)].join(end);

const TABLES = {
  plain: table("t,x,y,z", (row) => row.join()),
  "no header": table("", (row) => row.join(" ")),
  "a German spreadsheet": table("\ufeffWurf 3\r\n\r\nt;X;Y;Z", (row) => row.join(";").replaceAll(".", ","), "\r\n"),
  "another order, with units": table("Z (mm)\tframe\tx (mm)\tTime (ms)\ty (mm)", ([t, x, y, z], i) =>
    [1e3 * z, i, 1e3 * x, 1e3 * t, 1e3 * y].join("\t"),
  ),
};
const read = (text) => samples_from_csv(new TextEncoder().encode(text));

test.each(Object.keys(TABLES))("a table gives its curve back: %s", (name) => {
  const { command, max_residual } = fit_throw(read(TABLES[name]));
  expect(command.duration).toBeCloseTo(0.7, 5);
  expect(missOf(command)).toBeLessThan(2e-5);
  expect(max_residual).toBeLessThan(2e-5);
});

test("the residual tells of a sample that is off the curve", () => {
  const samples = read(TABLES.plain);
  samples.points[17][1] += 0.1;
  expect(fit_throw(samples).max_residual).toBeGreaterThan(0.07);
});

test("times in unnamed milliseconds are refused", () => {
  const slow = table("t,x,y,z", ([t, ...point]) => [1e3 * t, ...point].join());
  expect(() => fit_throw(read(slow))).toThrow(SceneError);
});

describe.skipIf(NO_DATA)(NO_DATA || "the paper's throw", () => {
  test("comes back within 2 mm from its table", async () => {
    const { out } = await cli("fit - --json", {}, readFileSync(dataPath("throw.csv")));
    expect(missOf(JSON.parse(out).command)).toBeLessThan(0.002);
  });

  test("comes back within 1 cm from its figure, with an overlay to check", async () => {
    const line = "fit - --x-ticks 0,0.7 --y-ticks -0.25,1 --offset 0,0,1.1 --overlay check.png --json";
    const { out } = await cli(line, {}, readFileSync(dataPath("throw-figure.png")));
    expect(missOf(JSON.parse(out).command)).toBeLessThan(0.01);
    expect(readFileSync(path("check.png")).toString("latin1", 1, 4)).toBe("PNG");
  });
});
