import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseJson } from "../../src/base/json.ts";
import { decode, decodeText } from "../../src/base/text.ts";
import { build, Scene, SceneError } from "../../src/index.ts";
import { parseMesh } from "../../src/model/shape/mesh-files.ts";
import { throw_command } from "../../src/scenes/index.ts";
import { samples_from_csv } from "../../src/search/index.ts";
import { cubeCollada, cubeObj, cubeTextStl, folderWith, link, mesh, topOf, urdf } from "../api/robots.ts";
import { workFolder } from "../support/cli.ts";

const utf16 = (text: string) => Buffer.from(text, "utf16le");
/** Where Windows-1252 is not Latin-1. */
const WINDOWS = { "€": "\x80", "“": "\x93", "”": "\x94", "–": "\x96" };
const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16LE": (text) => utf16(`\ufeff${text}`),
  "UTF-16BE": (text) => utf16(`\ufeff${text}`).swap16(),
  "Windows-1252": (text) =>
    Buffer.from(
      text.replace(/[€“”–]/g, (sign) => WINDOWS[sign]),
      "latin1",
    ),
};
const NAME = "Träger–1";
const { cli, path } = workFolder();

async function withSim(use) {
  const sim = await build();
  try {
    return await use(sim);
  } finally {
    sim.close();
  }
}

describe.each(Object.entries(ENCODINGS))("in %s", (_, encode) => {
  const saved = (text: string) => encode(text.replaceAll("\n", "\r\n"));

  test("a short file, and one that is nearly all ASCII, keep every character", () => {
    const numbers = "0.125,-3,7\n".repeat(30_000);
    for (const word of ["a", "é", "µm", "°", "€", "–1", "“x”", "Größe", "Ø 3", "a+AGE-b"]) {
      const texts = [word, `x,y,z ${word}\n1,2,3\n`, `{"name":"${word}"}`, `${numbers}# ${word}\n`];
      for (const text of texts) expect(decode(encode(text)).slice(-40)).toBe(text.slice(-40));
    }
  });

  test.each(["UTF-8", "UTF-16", "ISO-8859-1"])("a URDF keeps its names, though it declares %s", async (declared) => {
    const text = urdf(link(NAME)).replace("?>", ` encoding="${declared}"?>`);
    await withSim(async (sim) => {
      sim.add_robot("r", { path: `${folderWith({ "r.urdf": saved(text) })}/r.urdf` });
      await sim.ready();
      expect(sim.names().bodies).toEqual([`r/${NAME}`]);
    });
  });

  test("MJCF, its includes and its models keep their names", async () => {
    const model = (body: string, rest = "") => saved(`<mujoco>${rest}\n<worldbody>${body}</worldbody></mujoco>`);
    const files = {
      "r.xml": model(
        '<body name="€"><attach model="m" body="Ø" prefix="m-"/></body>',
        '<include file="Füße.xml"/><asset><model name="m" file="m.xml"/></asset>',
      ),
      "Füße.xml": model(`<body name="${NAME}"/>`),
      "m.xml": model('<body name="Ø"/>'),
    };
    await withSim(async (sim) => {
      sim.add_robot("r", { path: "r.xml", files });
      await sim.ready();
      expect(sim.names().bodies.toSorted()).toEqual([`r/${NAME}`, "r/m-Ø", "r/€"]);
    });
  });

  const MESHES = [
    ["cube.obj", `# ${NAME}\n${cubeObj(0.1)}`],
    ["cube.stl", cubeTextStl(0.1).replaceAll("cube", NAME)],
    ["cube.dae", cubeCollada(0.1).replace("<asset>", `<asset><title>${NAME}</title>`)],
  ];
  test.each(MESHES)("a ball rests on a robot's %s", async (name, text) => {
    const files = { "r.urdf": urdf(link("top", mesh("collision", name))), [name]: saved(text) };
    expect(await withSim((sim) => topOf(sim, { path: "r.urdf", files }))).toBeCloseTo(0.05, 3);
  });

  test.each(MESHES.slice(0, 2))("%s has the same triangles", (name, text) => {
    expect(parseMesh(saved(text), name)).toEqual(parseMesh(Buffer.from(text), name));
  });

  test("a table of samples keeps its signs and units", () => {
    const rows = (scale: number, minus: string) =>
      Array.from({ length: 12 }, (_, i) => `${i},${minus}${(i + 1) * scale},0,0`).join("\n");
    const read = samples_from_csv(saved(`t,x (mm),y (mm),z (mm)\n${rows(1000, "–")}`));
    expect(read).toEqual(samples_from_csv(`t,x (m),y (m),z (m)\n${rows(1, "-")}`));
  });

  test("the command line reads a scene file, a command, and points from standard input", async () => {
    const scene = new Scene();
    scene.add_rod(NAME, { length: 1, radius: 0.01 });
    writeFileSync(path("scene.json"), saved(JSON.stringify(scene.to_json(), null, 2)));
    expect((await cli("routes scene.json")).out).toContain(NAME);

    const command = { ...throw_command(), description: NAME };
    writeFileSync(path("throw.json"), saved(JSON.stringify(command, null, 2)));
    expect(JSON.parse((await cli("knot --command throw.json --print-command")).out)).toEqual(command);

    const points = "x;y;z\n–1;0;0\n0;1;0\n1;0;1\n0;–1;0\n";
    const plain = await cli("analyze - --json", {}, points.replaceAll("–", "-"));
    expect(await cli("analyze - --json", {}, saved(points))).toEqual({ ...plain, code: 0 });
  });
});

test("UTF-16 without a mark either opens or is refused for that reason", () => {
  const text = urdf(link(NAME));
  expect([decode(utf16(text)), decode(utf16(text).swap16())]).toEqual([text, text]);
  expect(() => decodeText(utf16("1,2"), "file")).toThrow(SceneError);
  expect(() => decodeText(utf16("1,2"), "file")).toThrow("UTF-16 without a byte order mark");
  const misread = () => parseJson(decode(utf16('{"n":"a"}')), "file");
  expect(misread).toThrow(expect.objectContaining({ fix: expect.stringContaining("without a byte order mark") }));
});

test("a text STL file in UTF-16 is not taken for a binary one, however large", () => {
  // A line feed and a tab lie where a binary file counts its triangles, and the file is large enough for that many.
  const text = `\ufeff${"solid".padEnd(39)}\n\t${cubeTextStl(1)}`.padEnd(15e6);
  expect(parseMesh(utf16(text), "a.stl").vertices.length).toBe(12 * 9);
});

test("a title that starts as an image or a program does is still text", () => {
  for (const text of ["BMW Träger\n1,2,3", "MZ,FX\n1,2"]) expect(decodeText(Buffer.from(text), "file")).toBe(text);
});
