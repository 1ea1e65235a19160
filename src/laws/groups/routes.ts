/** Which route a rod takes, and that its reasons say why. Each law builds the scene, so the route is one that runs. */
import type { RodOptions, RouteReport, Sim } from "../../index.ts";
import { between, law, logBetween, oneOf, wholeBetween, type Law } from "../law.ts";
import { addGripper } from "../rigs/gripper.ts";
import { G } from "../rigs/rods.ts";
import { addHandle } from "../rigs/running.ts";
import type { Trial } from "../trial.ts";

const CABLE = { length: 0.4, radius: 0.003, segments: 20 };
const CABLES = { length: between(0.1, 1), radius: between(0.002, 0.005), segments: wholeBetween(5, 30) };

const NEIGHBOURS = {
  robot: (sim: Sim) => void addGripper(sim, "other", { pos: [0, 1, 0] }),
  "free body": (sim: Sim) => void sim.add_sphere("other", { radius: 0.01, pos: [0, 1, 0] }),
  "kinematic body": (sim: Sim) => addHandle(sim, "other", [0, 1, 0]),
  "static shape": (sim: Sim) => void sim.add_sphere("other", { radius: 0.01, pos: [0, 1, 0], static: true }),
};
type Neighbour = keyof typeof NEIGHBOURS;
const NEIGHBOUR_KINDS = Object.keys(NEIGHBOURS) as Neighbour[];

/** The route of a rod, `"cable"`, after one step. */
async function routeOf(sim: Sim, rod: RodOptions, fill?: (sim: Sim) => void): Promise<RouteReport> {
  sim.add_rod("cable", rod);
  fill?.(sim);
  await sim.step();
  return sim.routes().cable;
}

function checkReason(trial: Trial, { reasons }: RouteReport, phrase: string, expected = true): void {
  const said = reasons.some((reason) => reason.includes(phrase));
  trial.equal(`reasons say "${phrase}"`, said ? "yes" : "no", expected ? "yes" : "no");
}

export const ROUTING: Law[] = [
  law("RT1", "a short elastic rod with no clamp is a chain, whatever its segments", {
    fixed: [CABLE],
    ranges: CABLES,
    draws: [3, 20],
    async check(trial, rod) {
      trial.equal("route", (await routeOf(await trial.build(), rod)).route, "chain");
    },
  }),

  law("RT2", "any clamp sends it to rod_vbd", {
    fixed: (["start", "end", "both"] as const).map((clamp) => ({ ...CABLE, clamp })),
    ranges: { ...CABLES, clamp: oneOf("start", "end", "both") },
    async check(trial, rod) {
      const report = await routeOf(await trial.build(), rod);
      trial.equal("route", report.route, "rod_vbd");
      checkReason(trial, report, "clamp");
    },
  }),

  law("RT3", "so does a material that yields", {
    fixed: [{ ...CABLE, yield_stress: 1e6 }],
    ranges: { ...CABLES, yield_stress: logBetween(1e5, 1e8) },
    async check(trial, { yield_stress, ...rod }) {
      const sim = await trial.build();
      sim.add_material("soft", { like: "cable_usb_composite", plastic: { model: "j2", yield_stress } });
      const report = await routeOf(sim, { ...rod, material: "soft" });
      trial.equal("route", report.route, "rod_vbd");
      checkReason(trial, report, "yields");
    },
  }),

  law("RT4", "so does a length of over 39 bending lengths", {
    fixed: [38.9, 39.1].map((lengths) => ({ lengths, bending_length: 0.03 })),
    ranges: { lengths: between(30, 50), bending_length: logBetween(0.01, 0.1) },
    async check(trial, { lengths, bending_length }) {
      // The bending length is (EI / λ g)^(1/3). A hair short of `lengths` keeps 39 itself clear of rounding.
      const [lambda, length] = [0.03, (lengths - 1e-6) * bending_length];
      const rod = { ...CABLE, length, mass: lambda * length, EI: lambda * G * bending_length ** 3 };
      trial.equal("route", (await routeOf(await trial.build(), rod)).route, lengths > 39 ? "rod_vbd" : "chain");
    },
  }),

  law("RT5", 'route: "chain" keeps a clamped rod on the chain, with its first link welded', {
    fixed: [CABLE],
    ranges: CABLES,
    async check(trial, rod) {
      const sim = await trial.build();
      const report = await routeOf(sim, { ...rod, clamp: "start", route: "chain" });
      trial.equal("route", report.route, "chain");
      checkReason(trial, report, "link 0 welded");
      await sim.run(0.1);
      trial.below("the first link's fall", Math.abs(sim.get("cable/0.pos")[2]), 1e-6, "m");
    },
  }),

  law("RT6", "a chain gets the chain-grip rule and the anchor beside whatever moves, and only there", {
    fixed: NEIGHBOUR_KINDS.map((beside) => ({ ...CABLE, beside })),
    ranges: { ...CABLES, beside: oneOf(...NEIGHBOUR_KINDS) },
    async check(trial, { beside, ...rod }) {
      const report = await routeOf(await trial.build(), rod, NEIGHBOURS[beside]);
      for (const phrase of ["chain grip beside other", "stick anchor on"]) {
        checkReason(trial, report, phrase, beside !== "static shape");
      }
    },
  }),

  law("RT7", "a rod attached to a robot or a free body is coupled, and one attached to anything else is rod_vbd", {
    fixed: NEIGHBOUR_KINDS.map((to) => ({ ...CABLE, to })),
    ranges: { ...CABLES, to: oneOf(...NEIGHBOUR_KINDS) },
    async check(trial, { to, ...rod }) {
      const report = await routeOf(await trial.build(), { ...rod, pos: [0.03, 1, 0] }, (sim) => {
        NEIGHBOURS[to](sim);
        sim.attach("tie", { rod: "cable", at: "start", to: to === "robot" ? "other/wrist" : "other" });
      });
      trial.equal("route", report.route, to === "robot" || to === "free body" ? "coupled" : "rod_vbd");
    },
  }),

  law("RT8", "the route flag moves a rod that can take it, and a rod's own route beats the flag", {
    fixed: (["chain", "rod_vbd", "coupled"] as const).map((flag) => ({ ...CABLE, flag })),
    ranges: { ...CABLES, flag: oneOf("chain", "rod_vbd", "coupled") },
    async check(trial, { flag, ...rod }) {
      const routed = async (options: RodOptions): Promise<RouteReport> =>
        routeOf(await trial.build({ flags: { route: flag } }), options, NEIGHBOURS.robot);
      trial.equal("route", (await routed({ ...rod, clamp: "start" })).route, flag);
      const own = flag === "chain" ? "rod_vbd" : "chain";
      const report = await routed({ ...rod, route: own });
      trial.equal("its own route", report.route, own);
      checkReason(trial, report, "has no effect");
    },
  }),
];
