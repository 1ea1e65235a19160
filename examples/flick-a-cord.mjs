// A handle flicks a hanging cord. The recording shows how much faster the tip gets than the hand.
import { build } from "alloy-rods";

const sim = await build();
sim.add_sphere("hand", { radius: 0.01, pos: [0, 0, 1.5], kinematic: true, collide: false });
sim.add_rod("cord", {
  material: "cotton_cord",
  radius: 0.004,
  length: 1,
  pos: [0, 0, 1.5],
  direction: [0, 0, -1],
  segments: 40,
});
sim.attach("grip", { rod: "cord", at: "start", to: "hand" });

// Out and back in 0.3 s.
const times = Array.from({ length: 31 }, (_, i) => i / 100);
sim.follow("hand", { times, pos: times.map((t) => [0.2 * Math.sin((Math.PI * t) / 0.3) ** 2, 0, 1.5]) });
const recording = await sim.run(1.5, { record: ["hand.vel", "cord/39.vel"] });

for (const key of ["hand.vel", "cord/39.vel"]) {
  const speeds = Array.from({ length: recording.frames }, (_, i) =>
    Math.hypot(...recording.frame(i, { world: 0 })[key]),
  );
  console.log(`${key}: at most ${Math.max(...speeds).toFixed(1)} m/s`);
}
console.log(`healthy: ${sim.check().ok}`);
