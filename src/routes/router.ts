/** The routes of a whole scene: a pure function of its spec and the flags, which needs no file and no solver. */
import type { Assets } from "../model/compile.ts";
import { sceneImpratio, type Plan, type RodRoute } from "../model/plan.ts";
import { bodyKindOf, carrierOf, isAnchored, isRigid, isShape, rodsOf } from "../model/spec/spec.ts";
import type { ObjectSpec, RodSpec, SceneSpec } from "../model/spec/spec.ts";
import { costReasons } from "./cost.ts";
import type { ResolvedFlags } from "./flags.ts";
import { routeRods } from "./rods.ts";

/** How one object is simulated, and why. */
export interface RouteReport {
  /** A rod's route; `rigid` for robots and free bodies; `static` for static and kinematic shapes. */
  route: RodRoute | "rigid" | "static";
  /** What steps it. Nothing steps a `static` object. */
  solver: "vbd" | "mujoco" | "vbd+mujoco" | "webgpu" | "none";
  /** Sentences with the numbers that decided. */
  reasons: string[];
  /** For a rod on the rod solver, the moving objects that it pushes and is pushed by. */
  coupled_with?: string[];
}

type Device = "cpu" | "gpu";

const SOLVERS = { chain: "mujoco", rod_vbd: "vbd", coupled: "vbd+mujoco", rigid: "mujoco", static: "none" } as const;
const RIGID_STEPPERS = { cpu: "MuJoCo", gpu: "the GPU" } as const;
const GRIP_FLAGS = ["chain_grip", "impratio", "stick_anchor"] as const;
const OWN_FRICTION = "the rod solver has static friction of its own";
const CREEP = 'it creeps under a steady load or on a slope; stick_anchor: true or route: "rod_vbd" would hold it';

function solverOf(route: RouteReport["route"], device: Device): RouteReport["solver"] {
  return device === "gpu" && route !== "static" ? "webgpu" : SOLVERS[route];
}

/** What the chain-grip rule and the anchor do for a rod or a shape that they cover. */
function gripReasons({ inForce, setBy }: ResolvedFlags, cover: string): string[] {
  const by = (flag: keyof typeof setBy): string => (setBy[flag] ? ` (${setBy[flag]})` : "");
  if (!inForce.chain_grip) {
    const unreached = GRIP_FLAGS.filter((flag) => flag !== "chain_grip" && setBy[flag]);
    return [
      `${setBy.chain_grip} keeps MuJoCo's soft contacts, with the stick anchor off: a held contact creeps`,
      ...unreached.map((flag) => `${setBy[flag]} has no effect while the chain-grip rule is off`),
    ];
  }
  const anchor = inForce.stick_anchor;
  return [
    `${cover}${by("chain_grip")}: firm contacts with elliptic cones at impratio ${inForce.impratio}${by("impratio")}`,
    anchor
      ? `stick anchor on${by("stick_anchor")}: a held contact does not creep, and sticks again under ${Number((100 * anchor.restick).toPrecision(6))} % of its friction limit`
      : `stick anchor off${by("stick_anchor")}: a held contact creeps slowly`,
  ];
}

function unreachedFlags({ setBy }: ResolvedFlags, why: string): string[] {
  return GRIP_FLAGS.filter((flag) => setBy[flag]).map((flag) => `${setBy[flag]} has no effect: ${why}`);
}

/** What becomes of the `impratio` in a robot's file, which MuJoCo has only one of for the whole scene. */
function impratioReasons(own: number, plan: Plan, assets: Assets): string[] {
  const inForce = sceneImpratio(plan, assets.robots.values());
  if (inForce === own) return own === 1 ? [] : [`its file's impratio ${own} applies to the whole scene`];
  const by = plan.gripRule ? "the chain-grip rule" : "another robot's file";
  return [`its contacts have impratio ${inForce}, which ${by} sets, in place of its file's ${own}`];
}

function surfaceReasons(object: ObjectSpec, assets?: Assets): string[] {
  const geometry = assets?.meshes.get(object.name);
  const isOpen = geometry?.kind === "surface" && !geometry.closed;
  return [
    ...(isOpen
      ? ["its surface is open, so it is a sheet that stops things from both sides, and weighs as one 1 mm thick"]
      : []),
    ...(object.add === "block_with_hole" && object.precise !== undefined
      ? ["precise has no effect: contacts are always firm"]
      : []),
  ];
}

function reportBody(
  spec: SceneSpec,
  object: Exclude<ObjectSpec, RodSpec>,
  flags: ResolvedFlags,
  device: Device,
  plan: Plan,
  assets?: Assets,
): RouteReport {
  const route = isRigid(carrierOf(spec, object.name) ?? object) ? "rigid" : "static";
  if (object.add === "robot") {
    const kind = object.kinematic
      ? "a kinematic robot: its joints follow their targets exactly"
      : `a robot, which ${RIGID_STEPPERS[device]} steps`;
    const description = assets?.robots.get(object.name);
    const reasons = [kind, ...(description?.notes ?? [])];
    if (object.parent !== undefined) reasons.push(`mounted on ${object.parent}, and moves with it`);
    if (assets && description?.impratio !== undefined && device === "cpu")
      reasons.push(...impratioReasons(description.impratio, plan, assets));
    if (spec.fluid) reasons.push("the fluid neither lifts nor drags its links, only the shapes that are fixed to them");
    if (device === "gpu") reasons.push("on the GPU its links collide with rods only");
    return { route, solver: solverOf(route, device), reasons };
  }
  const kinds = {
    static: "a static shape, which never moves",
    kinematic: "a kinematic shape, which moves only as commanded",
    free: `a free body, which ${RIGID_STEPPERS[device]} steps`,
    child: `fixed to ${isShape(object) ? object.parent : "the world"}, and moves with it`,
  };
  const byDefault = isShape(object) && object.stick_anchor === undefined;
  const cover = `marked stick_anchor${byDefault ? " by default, as a free body that holds a rod" : ""}`;
  const grip = isAnchored(spec, object) ? gripReasons(flags, cover) : [];
  return {
    route,
    solver: solverOf(route, device),
    reasons: [kinds[bodyKindOf(object)], ...grip, ...surfaceReasons(object, assets)],
  };
}

/**
 * The report for every object, and the plan that solvers follow.
 * With `assets`, a robot's reasons also say what its file asked for and did not get.
 */
export function routeScene(
  spec: SceneSpec,
  flags: ResolvedFlags,
  { precise = false, assets, device = "cpu" }: { precise?: boolean; assets?: Assets; device?: Device } = {},
): { routes: Record<string, RouteReport>; plan: Plan } {
  const rods = rodsOf(spec);
  const decisions = routeRods(spec, flags);
  const isChain = (object: ObjectSpec): boolean =>
    object.add === "rod" && decisions[rods.indexOf(object)].route === "chain";
  const namesWhere = (test: (object: ObjectSpec) => boolean): string[] =>
    spec.objects.filter(test).map(({ name }) => name);
  const isMarked = (object: ObjectSpec): boolean => isAnchored(spec, object);
  const grippers = namesWhere((object) => isRigid(object) || (isShape(object) && bodyKindOf(object) === "kinematic"));
  const marked = namesWhere((object) => isShape(object) && isMarked(object));
  const isMarkedChain = (rod: RodSpec): boolean => isChain(rod) && isMarked(rod);
  const supports = namesWhere((object) => object.add === "ground" || (isShape(object) && object.collide !== false));
  const movers = namesWhere((object) => isRigid(object) || isChain(object));

  function reportRod(rod: RodSpec): RouteReport {
    const { route, reasons } = decisions[rods.indexOf(rod)];
    const report: RouteReport = { route, solver: solverOf(route, device), reasons };
    if (route !== "chain") {
      if (movers.length > 0) report.coupled_with = [...movers];
      if (isMarked(rod)) reasons.push(`stick_anchor has no effect: ${OWN_FRICTION}`);
      reasons.push(...unreachedFlags(flags, OWN_FRICTION));
    } else if (grippers.length > 0) {
      reasons.push(...gripReasons(flags, grippers.map((name) => `chain grip beside ${name}`).join(", ")));
    } else if (isMarked(rod)) {
      reasons.push(...gripReasons(flags, "marked stick_anchor"));
    } else if (marked.length > 0) {
      reasons.push(...gripReasons(flags, `beside ${marked.join(", ")}, marked stick_anchor`));
      if (supports.some((name) => !marked.includes(name))) reasons.push(`on shapes that are not marked, ${CREEP}`);
    } else {
      if (supports.length > 0) reasons.push(`nothing anchors it, so ${CREEP}`);
      if (flags.inForce.chain_grip && rods.some(isMarkedChain)) {
        reasons.push(`beside a chain marked stick_anchor, its friction has impratio ${flags.inForce.impratio} too`);
      } else {
        reasons.push(...unreachedFlags(flags, "the scene has no robot, free body or kinematic body to grip it"));
      }
    }
    if (device === "cpu" && route === "chain") reasons.push(...costReasons(spec, rod));
    if (device === "gpu" && route === "chain")
      reasons.push("on the GPU its links are inextensible segments in the rod solve");
    return report;
  }

  const { chain_grip, impratio, stick_anchor } = flags.inForce;
  const chainGrip = rods.map((rod) => chain_grip && isChain(rod) && (grippers.length > 0 || isMarked(rod)));
  const gripRule = chainGrip.includes(true) || (chain_grip && marked.length > 0);
  const plan = {
    routes: decisions.map(({ route }) => route),
    chainGrip,
    gripRule,
    impratio: gripRule ? impratio : 1,
    anchor: gripRule && stick_anchor ? { ...stick_anchor } : undefined,
    precise,
  };
  const reports = spec.objects.map((object) => [
    object.name,
    object.add === "rod" ? reportRod(object) : reportBody(spec, object, flags, device, plan, assets),
  ]);
  return { routes: Object.fromEntries(reports), plan };
}
