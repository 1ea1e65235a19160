// The WebAssembly kernel: the parts of a step that visit every node, and the linear solve. memory.ts is its other side.
export * from "./arrays.as";
export { hasStrayed, placeBalls } from "./bounds.as";
export { evaluateJoints } from "./joints.as";
export { applyCorrection, commitNodes, measureCorrection, predict } from "./motion.as";
export { searchPairs } from "./pairs.as";
export { addSegmentForces, placeSegments } from "./segments.as";
export { placeIteration } from "../linear/iterate.as";
export { placeLinks } from "../linear/links.as";
export { placeSkyline } from "../linear/skyline.as";
export { placeBorder, placeRods, solve } from "../linear/solve.as";
