/** Many worlds, on whichever device there is. */
import type { BuildOptions } from "alloy-rods";
import { byId, Demo, report, sims } from "../demo.ts";

const demo = new Demo({ world: "all", speed: 0.5 });
let seed = 0;

async function drop(): Promise<void> {
  const options = {
    worlds: Number(byId("worlds").value),
    device: byId("device").value as BuildOptions["device"],
    seed,
  };
  byId("detail").textContent = "";
  report("Simulating…", "busy");
  const done = await demo.run((send) => sims.dropCables(options, send));
  if (!done) return;
  const { device, adapter, reason, drawn, failed, seconds, wall } = done.result;
  const rate = (options.worlds * seconds) / wall;
  const where = device === "gpu" ? `WebGPU (${adapter})` : "the CPU";
  const speed = `${rate.toFixed(rate < 10 ? 1 : 0)} simulated seconds a second`;
  report(
    `${options.worlds} worlds ran on ${where}: ${speed}.${failed > 0 ? ` ${failed} failed.` : ""}`,
    failed > 0 ? "bad" : "good",
  );
  byId("detail").textContent = [
    drawn < options.worlds ? `The first ${drawn} are drawn.` : "",
    device === "gpu"
      ? ""
      : adapter
        ? `This browser's WebGPU adapter: ${adapter}.`
        : "This browser has no WebGPU adapter.",
    reason ? `${reason[0].toUpperCase()}${reason.slice(1).replace(/\.$/, "")}.` : "",
  ].join(" ");
}

byId("worlds").onchange = byId("device").onchange = drop;
byId("drop").onclick = () => {
  seed++;
  return drop();
};
await drop();
