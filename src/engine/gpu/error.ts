/** There is no GPU to use, or it failed. The message says why. */
export class GpuError extends Error {
  override readonly name = 'GpuError';
}
