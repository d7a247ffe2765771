import { platform } from '#platform';
import type { Matrix } from '../data/matrix.ts';
import { numberWhere, oneOf, v, wholeNumber } from '../data/options.ts';
import { randomSeed } from '../data/random.ts';
import type { Backend, BackendName, Control, Path, PathBatch, Summary } from './backend.ts';
import { cpuBackend } from './cpu/backend.ts';
import { GpuError } from './gpu/error.ts';
import { DEFAULT_TOLERANCE } from './problem.ts';
import { IN_PLACE_SECONDS } from './threads/pool.ts';

export const BACKEND_CHOICES = ['auto', 'gpu', 'cpu'] as const;

export interface Progress {
  /** Regressions finished. */
  done: number;
  total: number;
}

export interface CommonOptions {
  /** `auto` (the default) takes a hardware GPU when the job is large enough to repay starting it. */
  backend?: (typeof BACKEND_CHOICES)[number];
  /** The most CPU threads to use. Default: one for each core. */
  threads?: number;
  /** The largest optimality violation allowed, relative to the penalty. Default: 1e-4. */
  tolerance?: number;
  /** For whatever is random. Default: a new one, which the result then reports. */
  seed?: number;
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface CommonResult {
  backend: BackendName;
  warnings: string[];
}

export const commonOptions = {
  backend: v.optional(oneOf(BACKEND_CHOICES), 'auto'),
  threads: v.optional(wholeNumber(1, 1024)),
  tolerance: v.optional(
    numberWhere('a number from 1e-12 to 0.1', (value) => value >= 1e-12 && value <= 0.1),
    DEFAULT_TOLERANCE,
  ),
  seed: v.optional(wholeNumber(0), randomSeed),
  signal: v.optional(v.instance(AbortSignal, 'an AbortSignal')),
  onProgress: v.optional(v.custom<(progress: Progress) => void>((value) => typeof value === 'function', 'a function')),
};

/** The size of a call, from which its backend is chosen. */
export interface Job {
  replicates: number;
  /** Its time on one CPU core. */
  seconds: number;
  /** The share of that time which stays on the CPU when a GPU is used, for finishing in f64. */
  hostShare: number;
}

/** Getting a device and compiling its pipelines. */
const GPU_START_SECONDS = 0.7;
const GPU_CALL_SECONDS = 0.01;
/** A mid-range GPU is taken to match this many cores, and one of its workgroups to match two. */
const GPU_CORES = 100;

let gpuStarted = false;

function gpuPays({ replicates, seconds, hostShare }: Job, threads: number): boolean {
  const onCpu = seconds / Math.min(threads, replicates);
  const onGpu = seconds / Math.min(GPU_CORES, 2 * replicates) + hostShare * onCpu;
  return onGpu + (gpuStarted ? GPU_CALL_SECONDS : GPU_START_SECONDS) < onCpu;
}

/** Rejects as soon as `signal` says so. An upload or a compilation cannot be stopped, and is left to end. */
function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).then(() => signal.removeEventListener('abort', abort));
  });
}

/** One public call's use of the engine: its backend, its progress and its warnings. */
export class Session {
  readonly control: Control;
  private backend: Backend = cpuBackend;
  private readonly warnings = new Set<string>();
  private readonly handedOver = new Map<string, number>();

  private constructor(
    private readonly options: CommonOptions,
    { replicates: total, seconds }: Job,
  ) {
    let done = 0;
    this.control = {
      signal: options.signal,
      threads: options.threads ?? platform.cores(),
      background: seconds > 3 * IN_PLACE_SECONDS,
      advance(replicates) {
        done = Math.min(total, done + replicates);
        if (replicates > 0) options.onProgress?.({ done, total });
      },
      handOver: (replicates, reason) => this.handedOver.set(reason, replicates + (this.handedOver.get(reason) ?? 0)),
    };
  }

  static async open(options: CommonOptions, job: Job): Promise<Session> {
    options.signal?.throwIfAborted();
    const session = new Session(options, job);
    const insists = options.backend === 'gpu';
    if (options.backend === 'cpu' || !(insists || (gpuPays(job, session.control.threads) && platform.mayHaveGpu())))
      return session;
    try {
      const { openGpuBackend } = await import('./gpu/backend.ts');
      const backend = await unlessAborted(openGpuBackend(), options.signal);
      gpuStarted = !backend.gpu.software;
      if (insists || gpuStarted) session.backend = backend;
    } catch (error) {
      if (insists || !(error instanceof GpuError)) throw error;
    }
    return session;
  }

  /** Runs a backend operation. If the GPU fails under `auto`, the CPU takes over. */
  async run<Result>(operation: (backend: Backend, control: Control) => Promise<Result>): Promise<Result> {
    try {
      return await unlessAborted(operation(this.backend, this.control), this.options.signal);
    } catch (error) {
      if (this.options.backend === 'gpu' || !(error instanceof GpuError)) throw error;
      this.warn(`The work was finished on the CPU. ${error.message}`);
      this.backend = cpuBackend;
      return operation(cpuBackend, this.control);
    }
  }

  /** Solves a batch of paths on this call's backend. */
  solvePaths<S extends Summary>(matrix: Matrix, batch: PathBatch<S>, control = this.control): Promise<Path<S>[]> {
    return this.run((backend) => backend.solvePaths(matrix, batch, control));
  }

  /** The control for work that is not counted as progress. */
  get quiet(): Control {
    return { ...this.control, advance() {} };
  }

  warn(...warnings: string[]): void {
    for (const warning of warnings) this.warnings.add(warning);
  }

  /**
   * The fields that every result carries, for a result with this optimality violation and these warnings
   * of its own.
   */
  outcome(kkt: number, own: string[] = []): CommonResult {
    const { tolerance = DEFAULT_TOLERANCE } = this.options;
    const warnings = [...this.warnings, ...own];
    for (const [reason, count] of this.handedOver) warnings.push(`The CPU solved ${count} of the fits: ${reason}`);
    if (!(kkt <= tolerance)) {
      warnings.push(`Optimality was reached to ${kkt.toExponential(1)}, not to the tolerance of ${tolerance}`);
    }
    return { backend: this.backend.name, warnings };
  }
}

/**
 * The outcome of a call that has no design, and so nothing for a GPU to multiply. It is drawing and
 * sorting on the CPU whatever was asked for, but a GPU that was insisted on must still exist.
 */
export async function hostOnlyOutcome(options: CommonOptions): Promise<CommonResult> {
  await Session.open(options, { replicates: 1, seconds: 0, hostShare: 1 });
  return {
    backend: 'cpu',
    warnings: options.backend === 'gpu' ? ['Signal plus noise has no design to multiply, so it ran on the CPU'] : [],
  };
}
