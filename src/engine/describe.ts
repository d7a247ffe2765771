import { platform } from '#platform';
import { GpuError } from './gpu/error.ts';

export interface Hardware {
  /** The CPU threads used by default. */
  threads: number;
  /** Null if there is no WebGPU device. */
  gpu: {
    name: string;
    /** A software adapter runs on the CPU. `auto` never picks one. */
    software: boolean;
    subgroups: boolean;
    /** The size of the largest buffer used. Larger matrices span several. */
    bufferBytes: number;
  } | null;
  /** Why `gpu` is null. */
  reason: string | null;
}

/** What the backends would run on here. */
export async function describeHardware(): Promise<Hardware> {
  const threads = platform.cores();
  try {
    const { openGpuBackend } = await import('./gpu/backend.ts');
    const { name, software, narrowestSubgroup, bufferBytes } = (await openGpuBackend()).gpu;
    return { threads, gpu: { name, software, subgroups: narrowestSubgroup > 0, bufferBytes }, reason: null };
  } catch (error) {
    if (!(error instanceof GpuError)) throw error;
    return { threads, gpu: null, reason: error.message };
  }
}
