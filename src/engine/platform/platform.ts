import type { Endpoint } from 'comlink';

export interface WorkerHandle {
  endpoint: Endpoint;
  /** Whether the worker should keep the program from ending. */
  setBusy(busy: boolean): void;
  terminate(): void;
}

/** All that differs between Node and browsers. `#platform` resolves to one or the other. */
export interface Platform {
  cores(): number;
  /** The machine's memory, or infinity where it is not known. */
  memoryBytes(): number;
  /** Starts `src/worker.ts`. */
  startWorker(onCrash: (error: Error) => void): WorkerHandle;
  /** Inside a worker, its line to the thread that started it. */
  parentEndpoint(): Endpoint;
  /** A timer that does not keep the program from ending. Returns a function that cancels it. */
  later(action: () => void, milliseconds: number): () => void;
  /** False if it is plain, without starting WebGPU, that there is no graphics hardware. */
  mayHaveGpu(): boolean;
  /** Rejects with the reason if there is no WebGPU. */
  webGpu(): Promise<GPU>;
}
