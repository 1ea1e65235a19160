// A gantry pinches a cable on a table, lifts it by friction alone, carries it, and lets go.
import { build } from "alloy-rods";

const finger = (name, side) => `
  <body name="${name}_pad" pos="0 ${side * 0.015} 0">
    <joint name="${name}" type="slide" axis="0 ${-side} 0"/>
    <geom type="box" size="0.01 0.004 0.01" mass="0.05" friction="0.8"/>
  </body>`;
const gantry = `<mujoco><worldbody><body name="hand">
  <joint name="carry" type="slide" axis="0 1 0"/>
  <joint name="lift" type="slide" axis="0 0 1"/>
  <inertial pos="0 0 0" mass="0.5" diaginertia="1e-3 1e-3 1e-3"/>
  ${finger("left", 1)} ${finger("right", -1)}
</body></worldbody></mujoco>`;

const sim = await build();
sim.add_box("table", { size: [1, 1, 0.04], pos: [0, 0, -0.02], static: true });
sim.add_rod("cable", { length: 0.5, radius: 0.003, pos: [-0.25, 0, 0.003], segments: 30, route: "rod_vbd" });
sim.add_robot("gantry", {
  mjcf: gantry,
  pos: [0, 0, 0.011],
  gravity_compensation: true,
  servos: { "*": { kp: 5000, kv: 100 }, left: { kp: 500, kv: 10 }, right: { kp: 500, kv: 10 } },
});
await sim.ready();
const report = (stage) =>
  console.log(
    stage.padEnd(8),
    sim
      .get("cable.points")[15]
      .map((x) => x.toFixed(3))
      .join("  "),
  );

// The pads meet the cable after 8 mm. Asking for 10 mm more squeezes it with 5 N.
await sim.run(0.4, { targets: { left: { to: 0.018 }, right: { to: 0.018 } } });
report("pinched");
await sim.run(1, { targets: { lift: { to: 0.3 } } });
report("lifted");
await sim.run(1, { targets: { carry: { to: 0.3 } } });
report("carried");
await sim.run(1, { targets: { left: 0, right: 0 } });
report("dropped");
