import { platform } from '#platform';
import { GpuError } from './error.ts';

/** The limits that are worth raising above WebGPU's defaults. */
const WANTED_LIMITS = ['maxBufferSize', 'maxStorageBufferBindingSize', 'maxComputeWorkgroupStorageSize'] as const;
/** Larger buffers would overflow the shaders' 32-bit arithmetic on byte offsets. */
const LARGEST_BUFFER = 2 ** 30;

/** How much of a device to use. The default is all that it offers. */
export interface DeviceProfile {
  /** Keep to what every WebGPU device has: the default limits, and no subgroups. */
  portable?: boolean;
  /** A smaller limit on buffers, in bytes. */
  bufferBytes?: number;
}

/** An open device, and what it can do. */
export class Gpu {
  readonly name: string;
  readonly software: boolean;
  /** The fewest lanes in a subgroup, or 0 if subgroups are not used. */
  readonly narrowestSubgroup: number;
  readonly bufferBytes: number;
  /** Why the device can no longer be used. */
  lost: string | null = null;

  private constructor(
    readonly device: GPUDevice,
    info: GPUAdapterInfo,
    { bufferBytes = LARGEST_BUFFER }: DeviceProfile,
  ) {
    const { limits } = device;
    this.name = info.description || [info.vendor, info.architecture].join(' ');
    this.software = info.isFallbackAdapter;
    this.narrowestSubgroup = device.features.has('subgroups') ? (info.subgroupMinSize ?? 4) : 0;
    this.bufferBytes = Math.min(bufferBytes, limits.maxBufferSize, limits.maxStorageBufferBindingSize);
    void device.lost.then(({ message }) => {
      this.lost = message || 'the device was lost';
    });
  }

  /** An adapter yields only one device, so this asks for a new adapter each time. */
  static async open(profile: DeviceProfile): Promise<Gpu> {
    try {
      const gpu = await platform.webGpu();
      const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
      if (!adapter) throw new Error('WebGPU found no adapter; a graphics driver may be missing');
      const subgroups = adapter.features.has('subgroups') && gpu.wgslLanguageFeatures.has('subgroup_id');
      const offered: GPUDeviceDescriptor = {
        requiredFeatures: subgroups ? ['subgroups'] : [],
        requiredLimits: Object.fromEntries(WANTED_LIMITS.map((limit) => [limit, adapter.limits[limit]])),
      };
      return new Gpu(await adapter.requestDevice(profile.portable ? {} : offered), adapter.info, profile);
    } catch (cause) {
      throw new GpuError(`No GPU is available: ${(cause as Error).message}`, { cause });
    }
  }

  /**
   * Runs device calls and rejects if any of them fails. Error scopes are a stack shared by all
   * users of the device, so `calls` must make every call before it first waits.
   */
  async checked<Result>(calls: () => Result | Promise<Result>): Promise<Result> {
    const filters = ['validation', 'out-of-memory', 'internal'] as const;
    for (const filter of filters) this.device.pushErrorScope(filter);
    const outcome = (async () => calls())();
    const scopes = filters.map(() => this.device.popErrorScope());
    const [settled, ...reports] = await Promise.allSettled([outcome, ...scopes]);
    const errors = reports.map((report) => (report.status === 'fulfilled' ? report.value : report.reason));
    const cause = errors.find(Boolean) ?? (settled.status === 'rejected' ? settled.reason : null);
    if (this.lost || cause) throw new GpuError(`The GPU failed: ${this.lost ?? cause.message}`, { cause });
    return outcome;
  }
}
