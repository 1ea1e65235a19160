/** The grip, with a line on the creep plot for each setting that has been tried. */
import type { RodRoute } from "alloy-rods";
import { to_svg } from "alloy-rods/io";
import { byId, Demo, report, sims, slider } from "../demo.ts";
import type { GripNote, GripSettings } from "../sims/grip.ts";

const MOST_LINES = 5;

const demo = new Demo({
  contacts: true,
  viewpoint: { target: [0.35, 0, 0.288], radius: 0.052, azimuth: -0.36, elevation: 0.24 },
});
const lines = new Map<string, { x: number[]; y: number[] }>();
slider("hold", (seconds) => `${seconds} s`);

function plot(): void {
  const series = [...lines].map(([name, line]) => ({ name, ...line }));
  const chart = { title: "Creep in the grip", x_label: "time held (s)", y_label: "mrad", series };
  byId("plot").innerHTML = to_svg([chart], { width: 310, height: 200, theme: "dark" });
}

async function twist(): Promise<void> {
  const settings: GripSettings = {
    anchor: byId("anchor").checked,
    route: byId("route").value as RodRoute,
    impratio: Number(byId("impratio").value),
    hold: byId("hold").valueAsNumber,
  };
  const { anchor, route, impratio, hold } = settings;
  byId("anchor").disabled = byId("impratio").disabled = route !== "chain";
  const name = route === "chain" ? `anchor ${anchor ? "on" : "off"}, impratio ${impratio}` : route;
  const line: { x: number[]; y: number[] } = { x: [], y: [] };
  if (lines.set(name, line).size > MOST_LINES) lines.delete([...lines.keys()].find((other) => other !== name) ?? "");
  let last: GripNote | undefined;
  function onNote(note: GripNote): void {
    line.x.push((last = note).held);
    line.y.push(1000 * note.creep);
    if (line.x.length % 5 === 1) plot();
  }
  report("Simulating…", "busy");
  if (!(await demo.run<unknown, GripNote>((send) => sims.holdGrip(settings, send), { onNote })) || !last) return;
  plot();
  const crept = `crept ${Math.abs(1000 * last.creep).toFixed(2)} mrad in ${hold} s`;
  report(`With ${name}, the cable ${crept}, and keeps ${(100 * last.follow).toFixed(2)}\u00a0% of the twist.`);
}

for (const id of ["anchor", "route", "impratio", "hold"]) byId(id).onchange = twist;
plot();
await twist();
