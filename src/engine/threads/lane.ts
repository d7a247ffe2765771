import { expose, type Remote, wrap } from 'comlink';
import { platform } from '#platform';
import { countTowardCollection } from '../../data/ballast.ts';
import type { Matrix } from '../../data/matrix.ts';
import type { WorkerHandle } from '../platform/platform.ts';
import type { Task } from './pool.ts';

/** An idle worker holds on to its matrix and its heap, so it does not stay for long. */
const IDLE_MILLISECONDS = 10_000;

/** `matrix` is null when it is the one that the worker was last given. */
type Serve = (task: string, matrix: Matrix | null, settings: unknown, items: unknown[]) => unknown[];

/** The worker's side of a lane. */
export function serveTasks(tasks: Task<never, never, unknown>[]): void {
  let current: Matrix;
  const serve: Serve = (name, matrix, settings, items) => {
    if (matrix?.blocks) countTowardCollection(matrix.blocks);
    current = matrix ?? current;
    const task = tasks.find((each) => each.name === name) as Task<unknown, unknown, unknown>;
    return task.run(current, settings, items);
  };
  expose(serve, platform.parentEndpoint());
}

/** One worker, started when it is needed, that runs one piece of work at a time. */
export class Lane {
  private worker: { handle: WorkerHandle; serve: Remote<Serve>; matrixId: number } | undefined;
  private interrupt: ((reason: unknown) => void) | undefined;
  private cancelRetirement = () => {};

  async run(task: string, matrix: Matrix, settings: unknown, items: unknown[]): Promise<unknown[]> {
    this.cancelRetirement();
    const worker = this.worker ?? this.start();
    const unseen = worker.matrixId === matrix.id ? null : matrix;
    worker.matrixId = matrix.id;
    try {
      return await new Promise((resolve, reject) => {
        this.interrupt = reject;
        worker.serve(task, unseen, settings, items).then(resolve, reject);
        worker.handle.setBusy(true);
      });
    } finally {
      worker.handle.setBusy(false);
      this.cancelRetirement = platform.later(() => this.stop(), IDLE_MILLISECONDS);
    }
  }

  /** Ends the worker at once. Work in progress is rejected with `reason`. */
  stop(reason?: unknown): void {
    this.worker?.handle.terminate();
    this.worker = undefined;
    this.interrupt?.(reason);
  }

  private start() {
    const handle = platform.startWorker((error) => this.worker?.handle === handle && this.stop(error));
    this.worker = { handle, serve: wrap<Serve>(handle.endpoint), matrixId: 0 };
    return this.worker;
  }
}
