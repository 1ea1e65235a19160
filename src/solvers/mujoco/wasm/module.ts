/** Loads MuJoCo's WebAssembly module once for each thread, and makes its errors safe to catch. */
import type { MainModule, MjModel } from "@mujoco/mujoco";
import { checkContactLayout } from "./contact.ts";

export type Mujoco = MainModule;

/** A compile or engine error, in MuJoCo's own words. */
export class MujocoError extends Error {}

/** Files for the compiler, by name. */
export type Files = Record<string, Uint8Array | string>;

let loading: Promise<Mujoco> | undefined;
let pending: () => unknown;
let outcome: unknown;
let failed = false;

function runPending(): void {
  try {
    outcome = pending();
    failed = false;
  } catch (error) {
    outcome = error;
    failed = true;
  }
}

async function instantiate(): Promise<Mujoco> {
  const { default: create } = await import("@mujoco/mujoco");
  // MuJoCo's warnings are counted in its data and become health flags; printed, they would name no world or object.
  const quiet = (): void => undefined;
  const mj = await create({ print: quiet, printErr: quiet });
  checkContactLayout(mj);
  return Object.assign(mj, { _runPending: runPending });
}

export function loadMujoco(): Promise<Mujoco> {
  loading ??= instantiate().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

const ONE_STRING = ["string"];
const EMPTY_STRING = [""];

/**
 * Runs calls into MuJoCo that may fail, and throws a {@link MujocoError} if they do.
 *
 * MuJoCo's errors unwind past the C stack without popping it, and about 70 of them ruin the module. Emscripten's
 * `ccall` restores the stack pointer after a call that takes a string, so the task runs as such a call.
 */
export function guarded<T>(mj: Mujoco, task: () => T): T {
  pending = task;
  mj.ccall("runPending", null, ONE_STRING, EMPTY_STRING);
  if (!failed) return outcome as T;
  // After a trap the module's memory cannot be trusted, so the next build gets a new one.
  if (outcome instanceof WebAssembly.RuntimeError) loading = undefined;
  const message = outcome instanceof Error ? outcome.message : String(outcome);
  const cause = message.replace(/^(MuJoCo Error: |Loading error: |XML Error: |Error: )+/, "");
  throw new MujocoError(cause.trim().replace(/\s*\n\s*/g, "; "), { cause: outcome });
}

/** The model goes in as a file too: after an error, the bindings never free the text they were given. */
const MAIN_FILE = "main.xml";

/** Where the compiler finds one of its {@link Files}. */
export function filePath(name: string): string {
  return `/${name}`;
}

/**
 * Compiles MJCF that refers to `files` through {@link filePath}.
 *
 * Models are composed with MJCF's `attach`, which runs MjSpec inside the module: the bindings never free a spec
 * that JavaScript has held. Files go through the module's file system, which is 200 times faster than an MjVFS.
 */
export function compile(mj: Mujoco, xml: string, files: Files): MjModel {
  const written: string[] = [];
  try {
    for (const [name, contents] of Object.entries({ ...files, [MAIN_FILE]: xml })) {
      mj.FS.writeFile(filePath(name), contents);
      written.push(filePath(name));
    }
    return guarded(mj, () => mj.MjModel.from_xml_path(filePath(MAIN_FILE)));
  } finally {
    for (const path of written) mj.FS.unlink(path);
  }
}
