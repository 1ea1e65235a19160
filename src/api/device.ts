/** Chooses between the CPU and the GPU, and says so in the routes. */
import { BuildError } from "../base/errors.ts";
import type { RouteReport } from "../routes/router.ts";
import type { Backend, Setup } from "../solvers/backend.ts";
import { createCpuBackend } from "../solvers/threads/backend.ts";

/** A GPU steps each world far more slowly than a CPU core does, so `"auto"` takes it only for this many. */
const MIN_GPU_WORLDS = 1024;

export interface DeviceChoice {
  device: "cpu" | "gpu";
  /** What asked for `"auto"`, and why it chose as it did. */
  auto?: { chooser: string; why: string };
}

function fallBack(chooser: string, error: unknown): DeviceChoice {
  if (!(error instanceof BuildError)) throw error;
  return { device: "cpu", auto: { chooser, why: error.message.replace(/\.$/, "") } };
}

/** What can be decided without the scene's contents. `field` is the option or the variable that asked. */
export async function chooseDevice(
  asked: "cpu" | "gpu" | "auto",
  field: string,
  worlds: number,
): Promise<DeviceChoice> {
  if (asked === "cpu") return { device: "cpu" };
  const chooser = field === "device" ? 'device "auto"' : `${field}=auto`;
  const chose = (device: "cpu" | "gpu", why: string): DeviceChoice => ({ device, auto: { chooser, why } });
  if (asked === "auto" && worlds < MIN_GPU_WORLDS) {
    return chose(
      "cpu",
      `it takes a GPU from ${MIN_GPU_WORLDS} worlds on, and there ${worlds === 1 ? "is" : "are"} ${worlds}`,
    );
  }
  try {
    const { name, software } = await (await import("../solvers/webgpu/device.ts")).openGpu();
    if (asked === "gpu") return { device: "gpu" };
    return software
      ? chose("cpu", `the adapter "${name}" is software`)
      : chose("gpu", `${worlds} worlds suit "${name}"`);
  } catch (error) {
    if (asked === "auto") return fallBack(chooser, error);
    throw error instanceof BuildError
      ? new BuildError(error.message, { fix: error.fix, field, cause: error.cause })
      : error;
  }
}

/** Only `"auto"` goes on to the CPU when the GPU refuses the scene. */
export async function createBackend(
  choice: DeviceChoice,
  setup: Setup,
  threads: number | undefined,
): Promise<[Backend, DeviceChoice]> {
  if (choice.device === "cpu") return [await createCpuBackend(setup, threads), choice];
  try {
    return [await (await import("../solvers/webgpu/backend.ts")).GpuBackend.create(setup), choice];
  } catch (error) {
    if (!choice.auto) throw error;
    return createBackend(fallBack(choice.auto.chooser, error), setup, threads);
  }
}

/** Adds to every route's reasons why `"auto"` chose the device that it did. */
export function noteDevice(routes: Record<string, RouteReport>, { device, auto }: DeviceChoice): void {
  if (!auto) return;
  for (const { reasons } of Object.values(routes))
    reasons.push(`${auto.chooser} chose the ${device.toUpperCase()}: ${auto.why}`);
}
