/** Words a world's problems: what each is, whom it concerns, and the fix that suits those objects. */
import type { RodRoute } from "../model/plan.ts";
import { Header, Kink, type ReadoutLayout } from "../model/readout.ts";
import { straying } from "../model/rod/resolution.ts";
import { MAX_CHAIN_LINKS, MAX_SEGMENTS } from "../model/spec/limits.ts";
import { rodsOf, type SceneSpec } from "../model/spec/spec.ts";
import type { Model, RodModel } from "../model/types.ts";
import { ADVICE, Flag, type HealthFlag } from "./flags.ts";
import { MIN_SIGHTINGS } from "./kinks.ts";

/** The scene that the readouts are of. */
export interface Setting {
  spec: SceneSpec;
  model: Model;
  layout: ReadoutLayout;
  /** Each rod's route. It is asked for only when something is wrong. */
  routes(): readonly RodRoute[];
}

interface Advice {
  what: string;
  objects: string[];
  fix: string;
}

const OF_CONTACT = Flag.START_PEN | Flag.PEN_WARN | Flag.PEN_FAIL | Flag.TUNNEL | Flag.CONTACT_OVERFLOW;
/** The flags for which the rod solver, which halves a hard step, does better than a chain. */
const OF_CHAIN = Flag.PEN_WARN | Flag.PEN_FAIL | Flag.TUNNEL | Flag.ENERGY_JUMP | Flag.UNCONVERGED | Flag.SPEED_FAIL;
/** A sentence names this many objects at most. */
const MAX_NAMED = 4;

const figure = (value: number): number => Number(value.toPrecision(2));

function listed(names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  return (
    names
      .slice(0, MAX_NAMED)
      .map((name) => `"${name}"`)
      .join(", ") + more
  );
}

/** The objects that the solver blamed for a flag. */
function blamed(flag: number, readout: Float64Array, { model, layout }: Setting): string[] {
  return model.objects.filter((_, object) => readout[layout.findings + object] & flag);
}

/** All that a flag may concern: what forces move, and for a flag of contact what they can touch. */
function suspects(flag: number, { objects, shapes, bodies }: Model): string[] {
  const cleared = shapes.filter(({ body, collide }) => bodies[body].kind !== "free" && !(collide && flag & OF_CONTACT));
  const innocent = new Set(cleared.map(({ object }) => object));
  return objects.filter((_, object) => !innocent.has(object));
}

/** The options that give a rod so many segments. */
function segmentOptions(index: number, count: number, { routes }: Setting): string {
  return `segments: ${count}${count > MAX_CHAIN_LINKS && routes()[index] === "chain" ? ' and route: "rod_vbd"' : ""}`;
}

const strays = new WeakMap<RodModel, ReturnType<typeof straying>>();

/** For an overlap as built. A rod's points may lie clear while its segments do not. */
function startFix(objects: string[], scene: Setting): string {
  const refinements = scene.model.rods.flatMap((rod, index) => {
    if (!objects.includes(rod.name)) return [];
    if (!strays.has(rod)) strays.set(rod, straying(rodsOf(scene.spec)[index], rod.segments));
    const stray = strays.get(rod);
    if (!stray) return [];
    const why = `its ${rod.segments} segments lie up to ${figure(1e3 * stray.gap)} mm inside its curve`;
    return `give "${rod.name}" ${segmentOptions(index, stray.count, scene)}, since ${why}`;
  });
  if (refinements.length === 0) return ADVICE.START_PEN.fix;
  return `${refinements.slice(0, MAX_NAMED).join("; ")}. If they still overlap, ${ADVICE.START_PEN.fix}`;
}

function fixFor(name: HealthFlag, objects: string[], known: boolean, readout: Float64Array, scene: Setting): string {
  const { bodies, rods } = scene.model;
  const [flag, usual] = [Flag[name], ADVICE[name].fix];
  if (readout[Header.SEEN_FLAGS] & Flag.START_PEN) {
    // What befalls an overlap as built goes away with that overlap, and with nothing else.
    const born = known ? blamed(Flag.START_PEN, readout, scene) : suspects(Flag.START_PEN, scene.model);
    const atOnce = flag === Flag.START_PEN || flag === Flag.PEN_WARN || readout[Header.TIME] === 0;
    if (atOnce && objects.every((object) => born.includes(object))) return startFix(objects, scene);
  }
  if (!known) return usual;
  const driven = bodies.filter((body) => bodies[body.carrier].kind === "kinematic" && objects.includes(body.name));
  if (flag & (Flag.PEN_WARN | Flag.PEN_FAIL | Flag.TUNNEL) && driven.length > 0) {
    const pusher = listed(driven.map((body) => body.name));
    return `stop ${pusher} sooner, since a kinematic body crushes with any force. If it has room, slow it or halve physics_step.`;
  }
  const chains = rods.filter(
    (rod, i) => flag & OF_CHAIN && objects.includes(rod.name) && scene.routes()[i] === "chain",
  );
  return chains.length > 0 ? `give ${listed(chains.map((rod) => rod.name))} route: "rod_vbd"; or ${usual}` : usual;
}

export function adviseOn(name: HealthFlag, readout: Float64Array, scene: Setting): Advice {
  const what = `${name}: ${ADVICE[name].what}`;
  if (name === "LATCHED") return { what, objects: [], fix: ADVICE[name].fix };
  const named = blamed(Flag[name], readout, scene);
  const known = named.length > 0;
  const objects = known ? named : suspects(Flag[name], scene.model);
  return {
    what: known ? `${what} (${listed(named)})` : what,
    objects,
    fix: fixFor(name, objects, known, readout, scene),
  };
}

/** One for each rod that was seen bent too sharply for its default segments. */
export function adviseOnKinks(readout: Float64Array, scene: Setting): Advice[] {
  const { model, layout } = scene;
  return model.rods.flatMap(({ name, segments, length }, index) => {
    const kink = readout.subarray(layout.findings + model.objects.length + Kink.SIZE * index);
    if (kink[Kink.SIGHTINGS] < MIN_SIGHTINGS) return [];
    const count = Math.min(MAX_SEGMENTS, 10 * Math.ceil(kink[Kink.WANTED] / kink[Kink.SIGHTINGS] / 10));
    const [shape, degrees] = [model.objects[kink[Kink.OBJECT]], Math.round((180 * kink[Kink.TURN]) / Math.PI)];
    return {
      what: `COARSE: "${name}" bends ${degrees}° at one joint round "${shape}" under load, so its ${segments} default segments can snag there with several times the true force`,
      objects: model.objects.filter((object) => object === name || object === shape),
      fix: `give "${name}" ${segmentOptions(index, count, scene)}, or a list that makes them ${figure((1e3 * length) / count)} mm long where it passes "${shape}".`,
    };
  });
}
