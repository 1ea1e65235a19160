/** The catalogue's scripted scenes, one start at a time. */
import { byId, Demo, report, sims, slider } from "../demo.ts";

const demo = new Demo({});
const summaries = await sims.sceneSummaries();
byId("scene").append(...Object.keys(summaries).map((name) => new Option(name)));
slider("seed", String);

async function play(): Promise<void> {
  const name = byId("scene").value;
  byId("summary").textContent = summaries[name];
  report("Simulating…", "busy");
  const run = await demo.run((send) => sims.playScene(name, byId("seed").valueAsNumber, send));
  if (run) report(run.result ? "It succeeded." : "It missed.", run.result ? "good" : "bad");
}

for (const id of ["scene", "seed"]) byId(id).onchange = play;
await play();
