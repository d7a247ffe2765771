import { canShareMemory, type Matrix } from '../../data/matrix.ts';
import type { Control } from '../backend.ts';
import { Lane } from './lane.ts';

/** Work that can run on any thread. To reach the workers, it must be listed in `src/worker.ts`. */
export interface Task<Settings, Item, Result> {
  name: string;
  run(matrix: Matrix, settings: Settings, items: Item[]): Result[];
}

/** Starting a worker and warming its compiler take about this long, so less work is done in place. */
export const IN_PLACE_SECONDS = 0.1;
/** Pieces are short enough for even loads and steady progress, and long enough to hide the messages. */
const PIECE_SECONDS = 0.08;
/** Where memory cannot be shared, each worker has its own copy of the matrix. This bounds them all. */
const COPIES_BYTES = 2 ** 30;

/** What a task that has no design is given. */
export const NO_MATRIX = { id: -1, stride: 1, p: 1 } as Matrix;

interface Piece {
  /** It may run on the first `threads` lanes. */
  threads: number;
  run(lane: Lane): Promise<void>;
}

const lanes: Lane[] = [];
const busy = new Set<Lane>();
let waiting: Piece[] = [];

function dispatch(): void {
  for (const [index, lane] of lanes.entries()) {
    const next = busy.has(lane) ? -1 : waiting.findIndex((piece) => piece.threads > index);
    if (next < 0) continue;
    busy.add(lane);
    const [piece] = waiting.splice(next, 1);
    void piece.run(lane).then(() => {
      busy.delete(lane);
      dispatch();
    });
  }
}

/** Runs a task over `items`, whose `seconds` on one core decide how they are spread over threads. */
export async function runTask<Settings, Item, Result>(
  task: Task<Settings, Item, Result>,
  matrix: Matrix,
  settings: Settings,
  items: Item[],
  seconds: (item: Item) => number,
  control: Control,
): Promise<Result[]> {
  const { signal } = control;
  signal?.throwIfAborted();
  const total = items.reduce((sum, item) => sum + seconds(item), 0);
  if (items.length === 0 || (total < IN_PLACE_SECONDS && !control.background)) {
    const results = task.run(matrix, settings, items);
    control.advance(items.length);
    return results;
  }

  const copies = canShareMemory ? control.threads : Math.floor(COPIES_BYTES / (10 * matrix.stride * matrix.p));
  const threads = Math.max(1, Math.min(control.threads, copies));
  const pieceSeconds = Math.min(PIECE_SECONDS, Math.max(total / threads / 4, 0.005));
  const size = Math.ceil((items.length * pieceSeconds) / total);
  const results = new Array<Result[]>(Math.ceil(items.length / size));
  const running = new Set<Lane>();
  const { promise, resolve, reject } = deferred();
  let left = results.length;

  const pieces = Array.from(results, (_, index): Piece => {
    async function run(lane: Lane): Promise<void> {
      const share = items.slice(index * size, (index + 1) * size);
      running.add(lane);
      try {
        results[index] = (await lane.run(task.name, { ...matrix, threads }, settings, share)) as Result[];
        running.delete(lane);
        control.advance(share.length);
        if (--left === 0) resolve();
      } catch (error) {
        running.delete(lane);
        fail(error);
      }
    }
    return { threads, run };
  });

  function fail(reason: unknown): void {
    const abandoned = new Set(pieces);
    waiting = waiting.filter((piece) => !abandoned.has(piece));
    for (const lane of running) lane.stop(reason);
    reject(reason);
  }

  const abort = () => fail(signal?.reason);
  signal?.addEventListener('abort', abort);
  while (lanes.length < threads) lanes.push(new Lane());
  waiting = waiting.concat(pieces);
  dispatch();
  await promise.finally(() => signal?.removeEventListener('abort', abort));
  return results.flat();
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferred() {
  let resolve = () => {};
  let reject = (_reason: unknown) => {};
  const promise = new Promise<void>((...settlers) => {
    [resolve, reject] = settlers;
  });
  return { promise, resolve, reject };
}
