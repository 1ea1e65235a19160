/** Recordings on disk. */
import { FeatureUnavailableError, SceneError } from "../base/errors.ts";
import { locate, readBytes } from "../base/files.ts";
import { checkFileName } from "../base/save.ts";
import { quotedList } from "../base/suggest.ts";
import { show } from "../base/validate.ts";
import { MAX_RECORDING_BYTES } from "../model/spec/limits.ts";
import { to_csv } from "./csv.ts";
import { to_glb } from "./gltf.ts";
import { to_html } from "./html.ts";
import { from_npz, to_npz } from "./npz.ts";
import { charts, to_svg } from "./plots.ts";
import { checkRecording, type Recording } from "./recording.ts";

type Contents = string | Uint8Array;

const WRITERS: Record<string, (recording: Recording, title: string) => Contents | Promise<Contents>> = {
  ".npz": (recording) => to_npz(recording),
  ".html": (recording, title) => to_html(recording, { title }),
  ".glb": (recording) => to_glb(recording),
  ".csv": (recording) => to_csv(recording),
  ".svg": (recording) => to_svg(charts(recording)),
};

/**
 * Writes a recording as the path's extension says: `.npz`, `.html`, `.glb`, `.csv` or `.svg`. The file is replaced in
 * one step, so that nobody reads half of it. It needs Node.
 */
export async function save(recording: Recording, path: string): Promise<void> {
  checkRecording(recording, "save");
  checkFileName(path, "save", 'recording, "run.npz"');
  const [, title = "", extension = ""] = /([^\\/]*)(\.\w+)$/.exec(path) ?? [];
  const write = WRITERS[extension.toLowerCase()];
  if (!write) {
    const fix = `end its name in ${quotedList(Object.keys(WRITERS))}.`;
    throw new SceneError(`save: the name ${show(path)} says no format.`, { field: "path", fix });
  }
  const files = await import("../base/files.node.ts");
  if (!files.writeWhole) {
    throw new FeatureUnavailableError("save: a browser cannot write to a path.", {
      fix: "get the contents from to_npz, to_html, to_glb, to_csv or to_svg, and offer them as a download.",
    });
  }
  await files.writeWhole(path, await write(recording, title));
}

/** Reads an .npz recording from a path, or in a browser from a URL. */
export async function load(path: string): Promise<Recording> {
  checkFileName(path, "load", '"run.npz"');
  return from_npz(await readBytes(locate(path), MAX_RECORDING_BYTES), path);
}
