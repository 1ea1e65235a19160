/** A rod's cross-section along its length, from its material, its own options and its `sections`. */
import { SceneError } from "../../base/errors.ts";
import { materialOf } from "../spec/materials.ts";
import type { SectionOptions } from "../spec/options.ts";
import { labelOf, type RodSpec, type SceneSpec } from "../spec/spec.ts";

const MEANS = ["radius", "massPerLength"] as const;
/** Stiffnesses in a row add up as their inverses do. */
const IN_SERIES = ["EA", "EI", "GJ"] as const;
/** These are taken from the part that yields first. */
const OF_WEAKEST = ["yieldStrain", "hardening", "shear"] as const;
const FIELDS = [...MEANS, ...IN_SERIES, ...OF_WEAKEST];

type Section = Record<(typeof FIELDS)[number], number>;
/** One value for each stretch asked for. See `RodModel` for their meaning. */
export type Along = Record<keyof Section, Float64Array>;

function sectionOf(spec: SceneSpec, rod: RodSpec, own: SectionOptions): Section {
  const material = materialOf(spec, { ...rod, material: own.material ?? rod.material });
  const radius = own.radius ?? rod.radius;
  const area = Math.PI * radius ** 2;
  const secondMoment = (Math.PI * radius ** 4) / 4;
  // A stiffness that the rod was given stands for its material, so it scales to a section that keeps the material.
  const inherited = (given: number | undefined, power: number): number | undefined =>
    given === undefined || own.material !== undefined ? undefined : given * (radius / rod.radius) ** power;
  const EI = own.EI ?? inherited(rod.EI, 4) ?? material.bendYoungs * secondMoment;
  return {
    radius,
    massPerLength: own.mass_per_length ?? material.density * area,
    EA: own.EA ?? inherited(rod.EA, 2) ?? material.youngs * area,
    EI,
    GJ: own.GJ ?? inherited(rod.GJ, 4) ?? (material.bendYoungs * secondMoment) / (1 + material.poisson),
    yieldStrain: EI > 0 ? (material.plastic?.yieldStress ?? Infinity) / material.bendYoungs : Infinity,
    hardening: (material.plastic?.hardening ?? 0) / material.bendYoungs,
    shear: 1.5 / (1 + material.poisson),
  };
}

/** The rod cut at every section's ends: where each piece ends, and what it is. */
function piecesOf(spec: SceneSpec, rod: RodSpec): { end: number; section: Section }[] {
  const sections = (rod.sections ?? []).map(({ from = 0, to = 1, ...own }, index) => {
    if (from < to) return { from, to, section: sectionOf(spec, rod, own) };
    throw new SceneError(`${labelOf(rod)}: sections[${index}] runs from ${from} to ${to}, which is no length.`, {
      field: "sections",
      fix: "give from and to as rising shares of the arc length, for example from: 0.5, to: 1.",
    });
  });
  const plain = sectionOf(spec, rod, {});
  const ends = [...new Set([1, ...sections.flatMap(({ from, to }) => [from, to])])].filter((end) => end > 0);
  return ends
    .sort((a, b) => a - b)
    .map((end) => ({ end, section: sections.findLast(({ from, to }) => from < end && end <= to)?.section ?? plain }));
}

/** The values between each two of the rising `fractions`, which run from 0 to 1. The rod's `mass` scales them all. */
export function sectionsAlong(spec: SceneSpec, rod: RodSpec, fractions: number[], length: number): Along {
  const pieces = piecesOf(spec, rod);
  const along = Object.fromEntries(FIELDS.map((field) => [field, new Float64Array(fractions.length - 1)])) as Along;
  let piece = 0;
  for (let i = 0; i + 1 < fractions.length; i++) {
    const parts: { weight: number; section: Section }[] = [];
    for (let from = fractions[i]; from < fractions[i + 1];) {
      while (piece < pieces.length - 1 && pieces[piece].end <= from) piece++;
      const to = Math.min(fractions[i + 1], pieces[piece].end);
      parts.push({ weight: (to - from) / (fractions[i + 1] - fractions[i]), section: pieces[piece].section });
      from = to;
    }
    // A sliver that rounding leaves at a section's end must not decide where a segment yields.
    const { section: weakest } = parts
      .filter(({ weight }) => weight > 1e-9)
      .reduce((a, b) => (b.section.yieldStrain / b.section.radius < a.section.yieldStrain / a.section.radius ? b : a));
    const mean = (value: (section: Section) => number): number =>
      parts.reduce((sum, { weight, section }) => sum + weight * value(section), 0);
    for (const field of FIELDS) along[field][i] = weakest[field];
    if (parts.length === 1) continue;
    for (const field of MEANS) along[field][i] = mean((section) => section[field]);
    for (const field of IN_SERIES) along[field][i] = 1 / mean((section) => 1 / section[field]);
  }
  const { mass } = rod;
  if (mass === undefined) return along;
  const natural = pieces.reduce(
    (sum, { end, section }, i) => sum + (end - (pieces[i - 1]?.end ?? 0)) * section.massPerLength,
    0,
  );
  return { ...along, massPerLength: along.massPerLength.map((own) => (own / natural) * (mass / length)) };
}
