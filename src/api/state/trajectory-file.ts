/** A trajectory as an .npz file. It loads only when one is saved. */
import { zipSync } from "fflate";
import { SceneError } from "../../base/errors.ts";
import { encodeNumbers } from "../../base/npy.ts";
import { checkFileName, writeFileAt } from "../../base/save.ts";
import { show } from "../../base/validate.ts";
import type { StateArray } from "./state.ts";

export async function saveArrays(path: string, arrays: () => [key: string, array: StateArray][]): Promise<string> {
  checkFileName(path, "save", '"run.npz"');
  if (!/\.npz$/i.test(path)) {
    throw new SceneError(`save: a trajectory is saved as .npz, got ${show(path)}.`, {
      field: "path",
      fix: 'end the name in ".npz". For other formats, use record and save of alloy-rods/io.',
    });
  }
  await writeFileAt(path, "get each key's numbers from array(key).", () =>
    zipSync(Object.fromEntries(arrays().map(([key, array]) => [`${key}.npy`, encodeNumbers(array)])), { level: 1 }),
  );
  return path;
}
