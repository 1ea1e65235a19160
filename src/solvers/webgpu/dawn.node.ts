/** Node has no WebGPU of its own. The optional `webgpu` package brings Dawn's. */
import { BuildError } from "../../base/errors.ts";

/** Dawn aborts the process if this is garbage collected while a device is in use. */
let instance: GPU | undefined;

export async function loadDawn(): Promise<GPU> {
  // Through a variable, so that no bundler follows it.
  const name = "webgpu";
  try {
    const dawn = (await import(/* @vite-ignore */ name)) as { create(options: string[]): GPU };
    return (instance ??= dawn.create([]));
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND";
    const problem = missing ? "is not installed" : `does not load: ${(cause as Error).message}`;
    throw new BuildError(`the GPU needs the package "webgpu" in Node, which ${problem}.`, {
      field: "device",
      fix: `${missing ? "run npm install webgpu" : "reinstall it on a platform that it supports"}, or use device: "cpu".`,
      cause,
    });
  }
}
