/** The built-in material cards, and how a scene's own materials derive from them. */
import { checkCall } from "../../base/calls.ts";
import { UnknownNameError } from "../../base/errors.ts";
import { suggestNames } from "../../base/suggest.ts";
import { labelOf, type GroundSpec, type MaterialSpec, type RodSpec, type SceneSpec, type ShapeSpec } from "./spec.ts";

/** One figure of a card. */
export interface MaterialValue {
  /** The figure, in SI units. */
  value: number;
  /** Where it comes from. */
  source: string;
  /** Whether it is an estimate, which a measurement of your own part should replace. */
  estimate: boolean;
}

/** A built-in material. */
export interface MaterialCard {
  /** What it stands for. */
  description: string;
  /** In kg/m³. */
  density: MaterialValue;
  /** Young's modulus in Pa. */
  youngs: MaterialValue;
  /** The modulus in Pa for bend and twist, where it differs from `youngs`. */
  bend_youngs?: MaterialValue;
  /** Poisson's ratio. */
  poisson: MaterialValue;
  /** The friction coefficient. */
  friction: MaterialValue;
  /** The fraction of its speed that a bounce keeps. */
  restitution: MaterialValue;
  /** In Pa, for a material that yields. */
  yield_stress?: MaterialValue;
  /** The linear hardening modulus in Pa, for a material that yields. */
  hardening?: MaterialValue;
}

/** A card's figures alone. */
export interface Material {
  name: string;
  density: number;
  youngs: number;
  bendYoungs: number;
  poisson: number;
  friction: number;
  restitution: number;
  plastic?: { yieldStress: number; hardening: number };
}

const ALLOY = "the card of the same name in the Python simulator alloy";
const KNOT_REPORT = "the rope of the flying-knots report, as a solid of radius 5 mm";

const typical = (value: number): MaterialValue => ({ value, source: ALLOY, estimate: false });
const estimated = (value: number, source = ALLOY): MaterialValue => ({ value, source, estimate: true });

/** Friction and hardening depend on the surface and the temper, so they are estimates for every material. */
function card(description: string, bulk: (value: number) => MaterialValue, figures: number[]): MaterialCard {
  const [density, youngs, poisson, friction, yieldStress, hardening] = figures;
  return {
    description,
    density: bulk(density),
    youngs: bulk(youngs),
    poisson: bulk(poisson),
    friction: estimated(friction),
    restitution: estimated(0.3, "the figure of alloy's cable_usb_composite"),
    ...(yieldStress === undefined ? {} : { yield_stress: bulk(yieldStress), hardening: estimated(hardening) }),
  };
}

const CORD_AREA = Math.PI * 0.005 ** 2;
const CORD_SECOND_MOMENT = (Math.PI * 0.005 ** 4) / 4;

/** A card whose restitution is alloy's for that very material. */
function bouncing(restitution: number, base: MaterialCard): MaterialCard {
  return { ...base, restitution: estimated(restitution) };
}

/** A scene may define a material of one of these names, and then has its own. */
const REPLACEABLE_CARDS: Record<string, MaterialCard> = {
  stainless_304: bouncing(0.6, card("Stainless steel 304", typical, [8000, 193e9, 0.29, 0.5, 290e6, 1648e6])),
  brass_c360: bouncing(0.6, card("Free-cutting brass, half hard", typical, [8500, 97e9, 0.34, 0.44, 310e6, 0])),
  steel_zinc_plated: bouncing(0.6, card("Plated bolt steel, class 8.8", typical, [7850, 205e9, 0.29, 0.14, 640e6, 0])),
  hdpe: bouncing(0.5, card("High-density polyethylene", typical, [959, 1.08e9, 0.46, 0.2])),
  ptfe: bouncing(0.5, card("PTFE", typical, [2170, 0.5e9, 0.46, 0.04])),
  pom_acetal: bouncing(0.5, card("Acetal", typical, [1410, 3.1e9, 0.35, 0.15])),
  polycarbonate: bouncing(0.5, card("Polycarbonate", typical, [1200, 2.38e9, 0.36, 0.3])),
  nitrile_70a: bouncing(0.5, card("Nitrile rubber, Shore 70 A", typical, [1250, 5.5e6, 0.49, 0.8])),
  silicone_40a: bouncing(0.5, card("Silicone rubber, Shore 40 A", typical, [1150, 1.6e6, 0.49, 0.7])),
  glass_soda_lime: bouncing(0.7, card("Window glass", typical, [2500, 69e9, 0.23, 0.4])),
  wood_beech: bouncing(0.5, card("Beech wood", typical, [720, 11.9e9, 0.37, 0.3])),
};

const CARDS: Record<string, MaterialCard> = {
  cable_usb_composite: card("A USB cable, as one solid", estimated, [1168, 7.7e6, 0.3, 0.4]),
  cable_harness_composite: card("A wire harness, as one solid", estimated, [3740, 3e7, 0.3, 0.4]),
  pvc_cable_jacket: card("Plasticised PVC", estimated, [1300, 2e7, 0.45, 0.4]),
  nylon_pa6: card("Nylon 6", typical, [1130, 2.6e9, 0.39, 0.3]),
  copper_c110: card("Annealed copper wire", typical, [8890, 115e9, 0.34, 0.36, 69e6, 603e6]),
  steel_carbon: card("Mild steel", typical, [7870, 205e9, 0.29, 0.57, 235e6, 1057e6]),
  aluminium_6061_t6: card("Aluminium 6061-T6", typical, [2700, 69e9, 0.33, 0.47, 276e6, 998e6]),
  abs: card("ABS plastic, the default for shapes", typical, [1040, 2.3e9, 0.35, 0.4]),
  plywood_marine: card("Marine plywood, the default ground", estimated, [600, 8e9, 0.3, 0.3]),
  cotton_cord: {
    description: "A soft rope, which bends far more easily than it stretches",
    density: estimated(0.05 / CORD_AREA, `0.05 kg/m: ${KNOT_REPORT}`),
    youngs: estimated(6111 / CORD_AREA, `EA 6111 N: ${KNOT_REPORT}`),
    bend_youngs: estimated(6.11e-5 / CORD_SECOND_MOMENT, `EI 6.11e-5 N m²: ${KNOT_REPORT}`),
    poisson: estimated(0, `GJ equal to EI: ${KNOT_REPORT}`),
    friction: estimated(1, KNOT_REPORT),
    restitution: estimated(0, "a soft rope hardly bounces"),
  },
  ...REPLACEABLE_CARDS,
};

/** The built-in material cards by name. Each figure comes with its source, and says whether it is an estimate. */
export function materials(): Record<string, MaterialCard>;
export function materials(...args: unknown[]): Record<string, MaterialCard> {
  checkCall("materials", [], args);
  return structuredClone(CARDS);
}

/** The built-in names, then the scene's own. */
function materialNames(spec: SceneSpec): string[] {
  return [...new Set([...Object.keys(CARDS), ...spec.materials.map(({ name }) => name)])];
}

/** The names that a new material cannot have. A card that the scene already uses cannot be replaced. */
export function takenMaterialNames({ materials: own, objects }: SceneSpec): string[] {
  const parts = objects.flatMap((object): { material?: string }[] => {
    if (object.add === "robot") return [];
    return object.add === "rod" ? [object, ...(object.sections ?? [])] : [object];
  });
  return [
    ...Object.keys(CARDS).filter((name) => !Object.hasOwn(REPLACEABLE_CARDS, name)),
    ...own.flatMap(({ name, like }) => [name, like ?? name]),
    ...parts.flatMap(({ material }) => material ?? []),
  ];
}

function fromCard(name: string): Material {
  const { density, youngs, bend_youngs, poisson, friction, restitution, yield_stress, hardening } = CARDS[name];
  return {
    name,
    density: density.value,
    youngs: youngs.value,
    bendYoungs: (bend_youngs ?? youngs).value,
    poisson: poisson.value,
    friction: friction.value,
    restitution: restitution.value,
    plastic: yield_stress && { yieldStress: yield_stress.value, hardening: hardening?.value ?? 0 },
  };
}

/** One of the scene's own materials, with what it leaves out taken from its `like`. */
export function deriveMaterial(spec: SceneSpec, own: MaterialSpec): Material {
  const others = { ...spec, materials: spec.materials.filter(({ name }) => name !== own.name) };
  const like = materialNamed(others, own.like ?? "abs", `material "${own.name}"`, "like");
  const youngs = own.youngs ?? like.youngs;
  const plastic = own.plastic
    ? { yieldStress: own.plastic.yield_stress, hardening: own.plastic.hardening ?? 0 }
    : undefined;
  return {
    name: own.name,
    density: own.density ?? like.density,
    youngs,
    bendYoungs: own.bend_youngs ?? youngs * (like.bendYoungs / like.youngs),
    poisson: own.poisson ?? like.poisson,
    friction: own.friction ?? like.friction,
    restitution: own.restitution ?? like.restitution,
    plastic: own.plastic === undefined ? like.plastic : plastic,
  };
}

function materialNamed(spec: SceneSpec, name: string, subject: string, field: string): Material {
  const own = spec.materials.find((material) => material.name === name);
  if (own) return deriveMaterial(spec, own);
  if (Object.hasOwn(CARDS, name)) return fromCard(name);
  throw new UnknownNameError(`${subject}: ${field} is "${name}", but there is no such material.`, {
    field,
    fix: suggestNames(name, materialNames(spec)),
  });
}

export function materialOf(spec: SceneSpec, object: RodSpec | ShapeSpec | GroundSpec): Material {
  const fallback = object.add === "rod" ? "cable_usb_composite" : object.add === "ground" ? "plywood_marine" : "abs";
  return materialNamed(spec, object.material ?? fallback, labelOf(object), "material");
}
