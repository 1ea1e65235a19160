import { expect, test } from "vitest";
import { cubeStl, link, mesh, urdf } from "../api/robots.ts";
import { openPage } from "../support/browser.ts";

const ROBOT_FILES = {
  "my robot/urdf/table.urdf": urdf(link("top", mesh("collision", "package://table/meshes/top 1.stl"))),
  "my robot/meshes/top 1.stl": cubeStl(0.1),
};

const PAGE = `<link rel="icon" href="data:,"><script type="module">
  import { build } from "alloy-rods";
  window.swing = async (threads) => {
    const sim = await build({ worlds: 4, threads });
    sim.add_ground();
    sim.add_rod("cable", { length: 0.4, radius: 0.003, pos: [0, 0, 0.1], segments: 12, clamp: "start" });
    sim.randomize("cable", "EI", 1e-4, 5e-4);
    await sim.run(0.5);
    const result = { ok: sim.check().ok, points: sim.state()["cable.points"] };
    sim.close();
    return result;
  };
  window.rest = async (threads) => {
    const sim = await build({ worlds: 2, threads });
    sim.add_robot("table", { path: "my robot/urdf/table.urdf" });
    sim.add_sphere("ball", { radius: 0.01, pos: [0, 0, 0.08] });
    await sim.run(0.3);
    return sim.get("ball.pos", { world: 1 })[2];
  };
</script>`;

test("in a browser, robots load from URLs, and workers give the same bits as the page's own thread", async ({
  skip,
}) => {
  const { page, workers, complaints } = await openPage(skip, PAGE, ROBOT_FILES);
  const alone = await page.evaluate("swing(1)");
  expect(workers).toEqual([]);
  expect(await page.evaluate("swing(2)")).toEqual(alone);
  expect([workers.length, alone.ok, complaints]).toEqual([2, true, []]);
  expect(alone.points[0]).not.toEqual(alone.points[3]);

  const height = await page.evaluate("rest(1)");
  expect(height).toBeCloseTo(0.06, 4);
  expect([await page.evaluate("rest(2)"), workers.length, complaints]).toEqual([height, 4, []]);
});
