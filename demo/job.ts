/** Runs one job at a time in a worker. */
import { proxy, type Remote, wrap } from 'comlink';
import type { Progress } from 'lassoscreen';
import { useRef, useState } from 'preact/hooks';
import type { Api } from './worker/main.ts';

export function startWorker(): { api: Remote<Api>; worker: Worker } {
  const worker = new Worker(new URL('./worker/main.ts', import.meta.url), { type: 'module' });
  return { api: wrap<Api>(worker), worker };
}

interface Context {
  api: Remote<Api>;
  onProgress: (progress: Progress) => void;
  /** Makes a callback for the worker, which is ignored once the job has ended. */
  whileRunning<Value>(callback: (value: Value) => void): (value: Value) => void;
}

export interface Failure {
  message: string;
  /** The field to blame if the message names none. */
  field?: string;
}

export type Job = ReturnType<typeof useJob>;

export function useJob() {
  const [running, setRunning] = useState<{ label: string; progress?: Progress } | null>(null);
  const [failure, setFailure] = useState<Failure | null>(null);
  const { current: state } = useRef<{ thread?: ReturnType<typeof startWorker>; turn?: symbol }>({});

  function end(failed: Failure | null = null): void {
    state.turn = undefined;
    setRunning(null);
    setFailure(failed);
  }

  /** Ending the worker stops any work at once, reading included. The next job starts another. */
  function cancel(): void {
    state.thread?.worker.terminate();
    state.thread = undefined;
    end();
  }

  /** Replaces a job that is running. `use` is given the result, unless the job fails or is cancelled. */
  function run<Result>(
    label: string,
    work: (context: Context) => Promise<Result>,
    use: (result: Result) => void,
    blame?: (message: string) => string | undefined,
  ): void {
    if (state.turn) cancel();
    const turn = Symbol(label);
    state.turn = turn;
    state.thread ??= startWorker();
    state.thread.worker.onerror = ({ message = 'The worker could not be started' }) => {
      cancel();
      setFailure({ message });
    };
    const whileRunning: Context['whileRunning'] = (callback) =>
      proxy((value) => {
        if (state.turn === turn) callback(value);
      });
    setFailure(null);
    setRunning({ label });
    work({
      api: state.thread.api,
      whileRunning,
      onProgress: whileRunning((progress) => setRunning({ label, progress })),
    }).then(
      whileRunning((result) => {
        end();
        use(result);
      }),
      whileRunning(({ message }: Error) => end({ message, field: blame?.(message) })),
    );
  }

  return { running, failure, run, cancel, dismiss: () => setFailure(null) };
}
