import { expect } from "vitest";
import { Scene, specOf } from "../../src/api/scene/scene.ts";
import { compileModel } from "../../src/model/compile.ts";

/** The model of a rod with these options, r 3 mm unless they say otherwise. */
export function rodModel(options) {
  const scene = new Scene();
  scene.add_rod("rod", { radius: 0.003, ...options });
  return compileModel(specOf(scene)).rods[0];
}

export function expectClose(actual, expected, digits = 12) {
  expect([...actual]).toEqual([...expected].map((value) => expect.closeTo(value, digits)));
}

export function inThrees(values) {
  return Array.from({ length: values.length / 3 }, (_, i) => [...values.slice(3 * i, 3 * i + 3)]);
}

/** Points on a helix about z that rises by `pitch` for each radian. */
export function helix(radius, pitch, angle, count = 2001) {
  return Array.from({ length: count }, (_, i) => {
    const turned = (angle * i) / (count - 1);
    return [radius * Math.cos(turned), radius * Math.sin(turned), pitch * turned];
  });
}
