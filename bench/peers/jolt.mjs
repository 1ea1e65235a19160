// A clamped rod in Jolt, whose soft bodies solve "Position and Orientation Based Cosserat Rods" (Kugelstadt and
// Schömer, 2016) by XPBD, and the exact motion of that same chain of segments.
//
// A `rod` has `length` and `radius` in m, `segments`, `density` in kg/m, `EA` in N, `EI` in N m², `pitch` in radians
// above the x axis, and `drag` in 1/s on all velocities. It moves in the x-z plane. A frame is a list of its nodes.
import { readFileSync } from "node:fs";
// Only the threaded builds use SIMD, which makes them half as fast again. This one runs without worker threads.
import initJolt from "jolt-physics/wasm-compat-multithread";
import { cpuSeconds } from "../measure.mjs";

const { version } = JSON.parse(readFileSync(new URL(import.meta.resolve("jolt-physics/package.json")), "utf8"));
export const JOLT = `Jolt ${version}`;
/** Seconds between frames, and Jolt's usual step. */
export const FRAME = 1 / 60;
const G = 9.81;

const Jolt = await initJolt();

/** The lumped masses, springs and starting places. Joint `i` lies before segment `i`, and the first is the clamp. */
function chainOf({ length, radius, segments, density, EA, EI, pitch }) {
  const link = length / segments;
  return {
    link,
    place: (node) => [node * link * Math.cos(pitch), 0, node * link * Math.sin(pitch)],
    mass: (node) => density * link * (node === segments ? 0.5 : 1),
    inertia: (density * link * radius ** 2) / 4,
    // Jolt has one spring for both stretch and shear.
    stretch: EA / link,
    bend: (joint) => EI / (joint === 0 ? link / 2 : link),
  };
}

function emptyWorld() {
  const settings = new Jolt.JoltSettings();
  const pairs = new Jolt.ObjectLayerPairFilterTable(1);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  const layer = new Jolt.BroadPhaseLayer(0);
  layers.MapObjectToBroadPhaseLayer(0, layer);
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 1);
  settings.mMaxWorkerThreads = 0;
  const world = new Jolt.JoltInterface(settings);
  const gravity = new Jolt.Vec3(0, 0, -G);
  world.GetPhysicsSystem().SetGravity(gravity);
  for (const used of [settings, layer, gravity]) Jolt.destroy(used);
  return world;
}

const world = emptyWorld();

const coordinates = (vector) => [vector.GetX(), vector.GetY(), vector.GetZ()];

function append(array, item) {
  array.push_back(item);
  Jolt.destroy(item);
}

/** The clamp is one more segment, before the first, between two fixed vertices. */
function sharedSettings(rod, inertiaFactor) {
  const { place, mass, inertia, stretch, bend } = chainOf(rod);
  const shared = new Jolt.SoftBodySharedSettings();
  for (let node = -1; node <= rod.segments; node++) {
    const vertex = new Jolt.SoftBodySharedSettingsVertex();
    [vertex.mPosition.x, vertex.mPosition.y, vertex.mPosition.z] = place(node);
    vertex.mInvMass = node > 0 ? 1 / mass(node) : 0;
    append(shared.mVertices, vertex);
  }
  const [links, joints] = [shared.mRodStretchShearConstraints, shared.mRodBendTwistConstraints];
  for (let i = 0; i <= rod.segments; i++)
    append(links, new Jolt.SoftBodySharedSettingsRodStretchShear(i, i + 1, 1 / stretch));
  // Jolt works on quaternions, which hold half of an angle. So springs and inertias count four times.
  for (let i = 0; i < rod.segments; i++)
    append(joints, new Jolt.SoftBodySharedSettingsRodBendTwist(i, i + 1, 1 / (4 * bend(i))));
  shared.CalculateRodProperties();
  // That gave each segment a vertex's mass as its inertia, which suits only segments of about a metre.
  for (let i = 1; i <= rod.segments; i++) links.at(i).mInvMass = 1 / (4 * inertia * inertiaFactor);
  shared.Optimize();
  return shared;
}

/**
 * Runs `rod` in Jolt, and gives its frames and the cost of stepping alone. Each of the `iterations` is a substep of
 * the frame. `inertiaFactor` scales the segments' rotary inertia, which changes how fast XPBD converges.
 */
export function runJolt(rod, seconds, { iterations, inertiaFactor }) {
  const origin = new Jolt.RVec3(0, 0, 0);
  const shared = sharedSettings(rod, inertiaFactor);
  const settings = new Jolt.SoftBodyCreationSettings(shared, origin, Jolt.Quat.prototype.sIdentity(), 0);
  settings.mNumIterations = iterations;
  settings.mLinearDamping = rod.drag;
  settings.mAllowSleeping = false;
  const bodies = world.GetPhysicsSystem().GetBodyInterface();
  const body = bodies.CreateSoftBody(settings);
  bodies.AddBody(body.GetID(), Jolt.EActivation_Activate);
  const motion = Jolt.castObject(body.GetMotionProperties(), Jolt.SoftBodyMotionProperties);
  const nodeAt = (_, node) => {
    // Jolt keeps the vertices about the body's middle, where they round the least.
    const middle = coordinates(body.GetPosition());
    return coordinates(motion.GetVertex(node + 1).mPosition).map((value, k) => value + middle[k]);
  };
  const frames = [];
  let spent = 0;
  while (frames.length < Math.round(seconds / FRAME)) {
    const began = cpuSeconds();
    world.Step(FRAME, 1);
    spent += cpuSeconds() - began;
    frames.push(Array.from({ length: rod.segments + 1 }, nodeAt));
  }
  bodies.RemoveBody(body.GetID());
  bodies.DestroyBody(body.GetID());
  for (const used of [settings, origin]) Jolt.destroy(used);
  return { frames, cost: spent / seconds };
}

/**
 * The frames that Jolt's chain converges to, by the leapfrog method in double precision. Jolt cannot give them itself:
 * in its single precision, rounding takes over as the substeps shrink.
 */
export function exactFrames(rod, seconds, stepsPerFrame = 4000) {
  const { link, place, mass, inertia, stretch, bend } = chainOf(rod);
  const [h, count] = [FRAME / stepsPerFrame, rod.segments];
  const perNode = (value) => Float64Array.from({ length: count + 1 }, (_, node) => value(node));
  // Index i holds node i, and the segment that ends there.
  const [x, z, angle] = [perNode((i) => place(i)[0]), perNode((i) => place(i)[2]), perNode(() => rod.pitch)];
  const [vx, vz, spin] = [0, 0, 0].map((zero) => perNode(() => zero));
  const [masses, springs] = [perNode(mass), perNode((i) => bend(i - 1))];
  const step = (kick) => {
    let [outerX, outerZ, outerMoment] = [0, 0, 0];
    for (let i = count; i > 0; i--) {
      const alongX = link * Math.cos(angle[i]);
      const alongZ = link * Math.sin(angle[i]);
      const forceX = stretch * (x[i] - x[i - 1] - alongX);
      const forceZ = stretch * (z[i] - z[i - 1] - alongZ);
      // A spring on the sine of half the angle, as Jolt's is.
      const moment = 2 * springs[i] * Math.sin((angle[i] - angle[i - 1]) / 2);
      vx[i] += kick * ((outerX - forceX) / masses[i] - rod.drag * vx[i]);
      vz[i] += kick * ((outerZ - forceZ) / masses[i] - G - rod.drag * vz[i]);
      spin[i] += kick * ((alongX * forceZ - alongZ * forceX + outerMoment - moment) / inertia - rod.drag * spin[i]);
      x[i] += h * vx[i];
      z[i] += h * vz[i];
      angle[i] += h * spin[i];
      outerX = forceX;
      outerZ = forceZ;
      outerMoment = moment;
    }
  };
  return Array.from({ length: Math.round(seconds / FRAME) }, (_, frame) => {
    for (let done = 0; done < stepsPerFrame; done++) step(frame + done === 0 ? h / 2 : h);
    return Array.from(x, (_, node) => [x[node], 0, z[node]]);
  });
}
