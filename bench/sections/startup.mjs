import { execFileSync } from "node:child_process";

export const title = "Start-up: from starting Node to the end of the first step, median of 7 fresh processes";

const RUNS = 7;
/** `performance.now()` counts from the start of the process. */
const REPORT = `const { user, system } = process.cpuUsage();
  console.log(JSON.stringify([performance.now() / 1e3, (user + system) / 1e6]));`;

const firstStep = (add) => `import { build } from "alloy-rods";
  const sim = await build();
  ${add}
  await sim.step();`;
const cable = (route) =>
  `sim.add_rod("cable", { length: 0.4, radius: 0.003, pos: [0, 0, 0.6], segments: 20, clamp: "start", route: "${route}" });`;

function timeProcess(name, script) {
  const command = ["--input-type=module", "--eval", `${script}\n${REPORT}`];
  const once = () => JSON.parse(execFileSync(process.execPath, command, { cwd: new URL("../..", import.meta.url) }));
  const runs = Array.from({ length: RUNS }, once);
  const median = (column) => runs.map((run) => run[column]).sort((a, b) => a - b)[(RUNS - 1) / 2];
  return { name, "wall s": median(0), "CPU s, all threads": median(1) };
}

export function measure() {
  const bare = timeProcess("Node alone", "");
  const rod = timeProcess("a cable on rod_vbd", firstStep(cable("rod_vbd")));
  const chain = timeProcess("a cable on chain (MuJoCo)", firstStep(cable("chain")));
  const robot = timeProcess(
    "that cable on rod_vbd, and an xArm7",
    firstStep(`${cable("rod_vbd")}
    sim.add_robot("arm", { model: "xarm7", pos: [0, 1, 0] });`),
  );
  return {
    rows: [bare, rod, chain, robot],
    targets: [
      { what: "seconds to the first step on rod_vbd", value: rod["wall s"], at_most: 0.3 },
      {
        what: "seconds to the first step with MuJoCo",
        value: Math.max(chain["wall s"], robot["wall s"]),
        at_most: 1.2,
      },
    ],
  };
}
