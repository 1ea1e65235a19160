import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { workFolder } from "../support/cli.ts";

const { cli, path } = workFolder();

test("the tracking camera keeps the knot in frame throughout, in a GIF", async () => {
  const line = "record knot.gif --camera track --size 96x64 --fps 1 --require-knot --verify-in-frame --json";
  const { code, out } = await cli(line);
  expect([code, JSON.parse(out).clips[0].knot_type]).toEqual([0, "3_1"]);
  expect(readFileSync(path("knot.gif")).toString("latin1", 0, 6)).toBe("GIF89a");
});

test("two throws side by side make an MP4", async () => {
  const { out } = await cli(
    "record both.mp4 --compare digitized tuned --size 128x64 --fps 5 --start 2 --end 2.4 --json",
  );
  expect(JSON.parse(out).clips).toHaveLength(2);
  expect(readFileSync(path("both.mp4")).toString("latin1", 4, 8)).toBe("ftyp");
});

test("a missed expectation draws nothing", async () => {
  const { code, out } = await cli("record close.gif --camera side --zoom 30 --verify-in-frame");
  expect([code, out, existsSync(path("close.gif"))]).toEqual([1, expect.stringContaining("leaves the picture"), false]);
});
