/**
 * Recordings, and the files made of them: `import { record, save } from "alloy-rods/io"`.
 *
 * @packageDocumentation
 */
export type { PlotName } from "./charts.ts";
export { to_csv, type CsvOptions } from "./csv.ts";
export { to_glb, type WorldChoice } from "./gltf.ts";
export { to_html, type PageOptions } from "./html.ts";
export { from_npz, to_npz } from "./npz.ts";
export { charts, to_svg, type PlotOptions } from "./plots.ts";
export { record, start_recording, type Recorder, type RecordOptions } from "./recorder.ts";
export { recorded_array, type RecordedFrame, type Recording } from "./recording.ts";
export { load, save } from "./save.ts";
export type { Chart, ChartStyle, Series } from "./svg.ts";
