/**
 * Draws a sim or a recording on a page: `import { create_viewer } from "alloy-rods/viewer"`. It needs the package
 * `three`.
 *
 * @packageDocumentation
 */
import { SceneError } from "../base/errors.ts";
import { show } from "../base/validate.ts";
import { Player } from "./player.ts";
import type { Viewer, ViewerSettings } from "./types.ts";

export type { CameraName } from "./camera.ts";
export type * from "./types.ts";

/**
 * Fills `parent`, which should have a height, with a viewer. Then give it something with {@link Viewer.show}.
 *
 * @throws `FeatureUnavailableError` if the browser has no WebGL 2.
 */
export function create_viewer(parent: HTMLElement, settings: ViewerSettings = {}): Viewer {
  if (typeof parent?.append === "function") return new Player(parent, settings);
  throw new SceneError(`create_viewer: parent must be an element of a page, got ${show(parent)}.`, {
    field: "parent",
    fix: 'give an element, such as document.body. In Node, write a page with save(recording, "run.html").',
  });
}
