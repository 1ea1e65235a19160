import RAPIER from "@dimforge/rapier3d-compat";
import { Scene } from "alloy-rods";
import { cpuSeconds, ourRow, warmMedian } from "../measure.mjs";

export const title = "A rope in JavaScript: 1.1 m, 36 segments, 55 g, with 200 g on its end, let go level, 2 s";

const ROPE = { length: 1.1, radius: 0.005, mass: 0.055 };
const [SEGMENTS, TIP, SECONDS, G] = [36, { mass: 0.2, radius: 0.014 }, 2, 9.81];
const LINK = ROPE.length / SEGMENTS;
/** Rapier's default step, and ours. */
const RAPIER_STEPS = [1 / 60, 1 / 960];

const distance = (a, b) => Math.hypot(...a.map((value, k) => value - b[k]));

/** The rope is meant to be inextensible, so all stretch is error. */
function columns(frames) {
  const lengthOf = (points) => points.reduce((sum, point, i) => sum + distance(point, points[i - 1] ?? point), 0);
  return { "peak stretch (%)": 100 * (Math.max(...frames.map(lengthOf)) / ROPE.length - 1) };
}

function ourScene() {
  const scene = new Scene({ dt: 1 / 60 });
  const segments = Array(SEGMENTS).fill(1);
  scene.add_rod("rope", { ...ROPE, material: "cotton_cord", EA: 1e6, segments, tip: TIP, route: "rod_vbd" });
  scene.attach("hook", { rod: "rope", at: "start", to: "world" });
  return scene;
}

async function ourFrames(sim) {
  const frames = [];
  sim.reset();
  sim.on("step", () => frames.push(sim.get("rope.points")));
  await sim.run(SECONDS);
  return columns(frames);
}

/** Capsules on spherical impulse joints. `look` gets the bodies 60 times a second. */
function swingRapier(step, look = () => undefined) {
  const world = new RAPIER.World({ x: 0, y: 0, z: -G });
  world.timestep = step;
  const along = (x) => ({ x, y: 0, z: 0 });
  const bodies = [world.createRigidBody(RAPIER.RigidBodyDesc.fixed().setTranslation(-LINK / 2, 0, 0))];
  for (let i = 0; i < SEGMENTS; i++) {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation((i + 0.5) * LINK, 0, 0));
    const capsule = RAPIER.ColliderDesc.capsule(LINK / 2, ROPE.radius).setMass(ROPE.mass / SEGMENTS);
    world.createCollider(capsule.setRotation({ x: 0, y: 0, z: Math.SQRT1_2, w: Math.SQRT1_2 }), body);
    const pivot = RAPIER.JointData.spherical(along(LINK / 2), along(-LINK / 2));
    world.createImpulseJoint(pivot, bodies[i], body, true).setContactsEnabled(false);
    bodies.push(body);
  }
  const ball = RAPIER.ColliderDesc.ball(TIP.radius).setMass(TIP.mass);
  world.createCollider(ball.setTranslation(LINK / 2, 0, 0), bodies.at(-1));
  const began = cpuSeconds();
  for (let done = 1; done <= Math.round(SECONDS / step); done++) {
    world.step();
    if (done % Math.round(1 / 60 / step) === 0) look(bodies);
  }
  const cost = (cpuSeconds() - began) / SECONDS;
  world.free();
  return cost;
}

/** Each body's far end. */
function endsOf(bodies) {
  return bodies.map((body) => {
    const [centre, { x, y, z, w }] = [body.translation(), body.rotation()];
    const axis = [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)];
    return [centre.x, centre.y, centre.z].map((value, k) => value + (axis[k] * LINK) / 2);
  });
}

export async function measure() {
  const rows = [await ourRow(ourScene(), (sim) => sim.run(SECONDS), ourFrames)];
  await RAPIER.init();
  for (const step of RAPIER_STEPS) {
    const frames = [];
    swingRapier(step, (bodies) => frames.push(endsOf(bodies)));
    rows.push({
      name: `Rapier ${RAPIER.version()}`,
      step,
      cost: await warmMedian(() => swingRapier(step)),
      ...columns(frames),
    });
  }
  return { rows };
}
