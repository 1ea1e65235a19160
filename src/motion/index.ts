/**
 * Paths for bodies and robots: `import { bezier, solve_ik_path } from "alloy-rods/motion"`.
 *
 * @packageDocumentation
 */
export {
  bezier,
  cubic_spline,
  fit_bezier,
  type BezierFit,
  type BezierOptions,
  type FitOptions,
  type Motion,
} from "./curves.ts";
export { zero_phase_filter, type FilterOptions } from "./filter.ts";
export { solve_ik, solve_ik_path, type IkOptions, type IkPathOptions, type IkSettings, type IkSolution } from "./ik.ts";
export type { Rows } from "./inputs.ts";
export { search_mount, type Mount, type MountOptions, type MountSearch } from "../flying-knot/mount.ts";
