export * from "../../src/laws/rigs/curves.ts";
export * from "../../src/laws/rigs/rods.ts";
export * from "../../src/laws/rigs/running.ts";
export * from "../../src/laws/rigs/theory.ts";
export { add, cross, distance, dot, norm, scale, subtract } from "../../src/math/vec3.ts";
export * from "./data.ts";
export * from "./law.ts";
