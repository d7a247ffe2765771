import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism, totalmem } from 'node:os';
import { type MessagePort, parentPort, Worker } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import type { Platform } from './platform.ts';

/** Kept for the life of the process: Dawn crashes if this is collected while a device lives. */
let dawn: Promise<GPU> | undefined;

export const platform: Platform = {
  cores: availableParallelism,
  memoryBytes: () => Math.min(totalmem(), process.constrainedMemory() || totalmem()),

  startWorker(onCrash) {
    // The parent's flags may be ones that a worker rejects, such as --input-type.
    const worker = new Worker(createRequire(import.meta.url).resolve('#worker'), { execArgv: [] });
    worker.on('error', onCrash);
    return {
      endpoint: nodeEndpoint(worker),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  },

  parentEndpoint: (): Endpoint => nodeEndpoint(parentPort as MessagePort),

  later(action, milliseconds) {
    const timer = setTimeout(action, milliseconds).unref();
    return () => clearTimeout(timer);
  },

  // On a server without one, Dawn would take time to load and then print its complaints.
  mayHaveGpu: () => process.platform !== 'linux' || ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'].some(existsSync),

  webGpu() {
    dawn ??= import('webgpu').then(
      ({ create }) => create([]),
      (cause) => {
        throw new Error(`the optional package "webgpu" did not load (${cause.message.split('\n')[0]})`, { cause });
      },
    );
    return dawn;
  },
};
