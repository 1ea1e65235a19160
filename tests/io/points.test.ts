import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parsePoints } from "../../src/io/points.ts";
import { decodeText } from "../../src/base/text.ts";
import { analyze } from "../../src/knots/index.ts";
import { dataPath, NO_DATA } from "../support/data.ts";

const read = (content, columns?) => parsePoints(decodeText(Buffer.from(content), "file"), "file", columns).curves;
// prettier-ignore
const POINTS = [[1.5, -2, 0.25], [0.5, 1200.5, 3], [4, 5, -6]];
const CSV = "1.5,-2,0.25\n0.5,1200.5,3\n4,5,-6\n";

describe("point files", () => {
  test.each([
    ["bare CSV", CSV],
    ["a title, a header and empty rows", `Throw 3\n\nX,Y,Z\n,,\n${CSV}\n\n`],
    ["Windows line ends and a byte order mark", `\ufeffx,y,z\n${CSV}`.replaceAll("\n", "\r\n")],
    ["UTF-16", Buffer.from(`\ufeff${CSV}`, "utf16le")],
    ["a Latin-1 title", Buffer.from(`Größe\n${CSV}`, "latin1")],
    ["a Markdown fence", "```csv\n" + CSV + "```\n"],
    ["semicolons and decimal commas", "sep=;\nx;y;z\n1,5;-2;0,25\n0,5;1.200,5;3\n4;5;−6"],
    ["spaces and decimal commas", "1,5 -2 0,25\n0,5 1200,5 3\n4 5 -6"],
    ["quoted cells", '"1.5","-2","0.25"\n"0.5","1,200.5","3"\n"4","5","-6"'],
    ["numpy's header", "# t z y x\n0 2.5e-1 -2 1.5\n1 3 1.2005D+03 .5 # mid\n2 -6 5 4"],
    ["units in the header", "pos_x (mm)\tY [cm]\tz_m\n1500\t-200\t0.25\n500\t120050\t3\n4000\t500\t-6"],
    ["a row of units", "x,y,z\nmm,m,m\n1500,-2,0.25\n500,1200.5,3\n4000,5,-6"],
    ["an index column", "0,1.5,-2,0.25\n1,0.5,1200.5,3\n2,4,5,-6"],
    ["a fourth column", "1.5 -2 0.25 9\n0.5 1200.5 3 9\n4 5 -6 9"],
    ["XYZ", "3\nframe 1\nC 1.5 -2 0.25\nC 0.5 1200.5 3\nC 4 5 -6"],
    ["nested JSON", JSON.stringify(POINTS)],
    ["flat JSON", JSON.stringify({ points: POINTS.flat() })],
    ["JSON objects", JSON.stringify(POINTS.map(([x, y, z]) => ({ z, y, x })))],
    ["a state", JSON.stringify({ t: [0], "rope.points": [POINTS], "rope.tension": [[1, 2, 3]] })],
    ["the knot command's output", JSON.stringify({ successes: 0, trials: [{ writhe: 0, points: POINTS }] })],
  ])("reads %s", (_, content) => {
    expect(read(content)).toEqual([POINTS]);
  });

  test("reads several curves, and chosen columns", () => {
    expect(read(`3\n${CSV}3\n${CSV}`)).toEqual([POINTS, POINTS]);
    expect(read("0.1 1.5 -2 0.25\n0.2 0.5 1200.5 3\n0.3 4 5 -6", [1, 2, 3])).toEqual([POINTS]);
  });

  test.each([
    ["", /is empty/],
    ["x,y,z\n", /holds no points/],
    ["x,y\n1,2\n3,4", /holds no points/],
    ["\x89PNG\r\n\x1a\n\0\0\0", /not a text file/],
    [`x,y,z\n#DIV/0!,1,2\n${CSV}`, /line 2, column 1: "#DIV\/0!"/],
    [`nan,nan,nan\n${CSV}`, /line 1, column 1: "nan"/],
    [`${CSV}7,8`, /line 4, column 3: a number is missing/],
    [`4\n${CSV}`, /announces 4 points, but 3 follow/],
    ["0.1 1 2 3\n0.2 4 5 6", /no header says which/],
    ["x,y,z\n1,5,2,5,3,5", /more numbers than the header/],
    ["1,500;2,250;3\n4;5;6", /decimals or thousands/],
    ["[[1, 2, 3],\n[4, null, 6]]", /point 1 is \[4,null,6\]/],
    ['{\n"points": [1, 2 3]}', /not valid JSON at line 2/],
  ])("refuses %j", (content, message) => {
    expect(() => read(content)).toThrow(
      expect.objectContaining({ name: "SceneError", message: expect.stringMatching(message) }),
    );
  });
});

describe("knots from other projects", () => {
  const curvesOf = (file) => read(readFileSync(dataPath("knots", file)));

  test.for([
    ["kymoknot/structures_P05L_first_10.dat", "4_1 3_1 0_1 0_1 3_1 3_1 3_1 0_1 0_1 3_1"],
    ["kymoknot/start_A_3_1_N1024.knt", "3_1"],
    ["kymoknot/start_a_3_1_N500_s300_e700.knt", "3_1"],
    ["imc-der/n1.txt", "3_1"],
    ["imc-der/n2.txt", "5_1"],
  ])("%s holds %s", ([file, names], { skip }) => {
    if (NO_DATA) skip(NO_DATA);
    expect(curvesOf(file).map((points) => analyze(points).knot_type.name)).toEqual(names.split(" "));
  });

  test("a header without points is refused", ({ skip }) => {
    if (NO_DATA) skip(NO_DATA);
    expect(() => curvesOf("kymoknot/start_a_3_1_N600_s100_e700.knt")).toThrow(/announces 600 points, but 0 follow/);
  });
});
