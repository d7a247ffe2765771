import type { Platform } from './platform.ts';

export const platform: Platform = {
  cores: () => navigator.hardwareConcurrency,
  memoryBytes: () => Number.POSITIVE_INFINITY,

  startWorker(onCrash) {
    // Bundlers look for exactly this form. The path is that of the built worker, beside this code.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    worker.onerror = (event) => onCrash(new Error(event.message ?? 'A worker could not be started'));
    return { endpoint: worker, setBusy() {}, terminate: () => worker.terminate() };
  },

  parentEndpoint: () => self as unknown as Worker,

  later(action, milliseconds) {
    const timer = setTimeout(action, milliseconds);
    return () => clearTimeout(timer);
  },

  mayHaveGpu: () => 'gpu' in navigator,

  async webGpu() {
    if (!navigator.gpu) throw new Error('this browser has no WebGPU, or the page is not served securely');
    return navigator.gpu;
  },
};
