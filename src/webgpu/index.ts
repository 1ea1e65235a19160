/**
 * The GPU that `device: "gpu"` steps on. It has its own import path because its types mention WebGPU's.
 *
 * @packageDocumentation
 */
import { openGpu } from "../solvers/webgpu/device.ts";

/** The adapter and its device. */
export interface GpuInfo {
  /** The adapter's vendor, architecture and model, as far as it tells them. */
  name: string;
  /** Whether it is a CPU that imitates a GPU, such as SwiftShader: right, but slower than `device: "cpu"`. */
  software: boolean;
  /** The device that all sims of this thread share. Destroying it frees its memory, and ends those sims. */
  device: GPUDevice;
}

/** Opens the GPU if no sim has yet. It rejects with a `BuildError` that says why when there is none. */
export async function open_gpu(): Promise<GpuInfo> {
  const { name, software, device } = await openGpu();
  return { name, software, device };
}
