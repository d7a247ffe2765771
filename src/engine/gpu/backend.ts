import type { Matrix } from '../../data/matrix.ts';
import type {
  Backend,
  Batch,
  Control,
  Path,
  PathBatch,
  RankBatch,
  RidgeReplicate,
  Scaling,
  Summary,
} from '../backend.ts';
import { cpuBackend } from '../cpu/backend.ts';
import type { Draft } from '../cpu/path.ts';
import { DEFAULT_TOLERANCE, scaleResponse, widthOf } from '../problem.ts';
import { type DeviceProfile, Gpu } from './device.ts';
import { Memory } from './memory.ts';
import { type DevicePath, solveOnDevice } from './paths.ts';
import { Programs } from './programs.ts';
import { gramsOnDevice, rankOnDevice } from './scores.ts';
import { NONE } from './structs.ts';
import { type Context, cut } from './workspace.ts';

const REASONS = {
  'too large': 'they need more memory or larger working sets than this GPU has',
  'needs f64': 'they need more precision than the GPU has',
  tall: 'ridge on far more samples than variables is quicker there',
};

/** Drafts are bulky, so only this many replicates' worth are held at a time. */
const DRAFTED_AT_ONCE = 1024;

/** Solves in f32 on the device. The CPU finishes what must be f64, and redoes what the device could not do. */
export class GpuBackend implements Backend {
  readonly name = 'gpu';
  private readonly memory: Memory;
  private readonly programs: Programs;
  /** The work in one submission, in CPU seconds. It starts at what any device can do, and adapts. */
  private readonly pace = { seconds: 0.5 };

  constructor(readonly gpu: Gpu) {
    this.memory = new Memory(gpu);
    this.programs = new Programs(gpu);
  }

  async solvePaths<S extends Summary>(matrix: Matrix, batch: PathBatch<S>, control: Control): Promise<Path<S>[]> {
    const { summary, replicates } = batch;
    if (!fitsF32(matrix, batch)) {
      control.handOver(replicates.length, REASONS['needs f64']);
      return cpuBackend.solvePaths(matrix, batch, control);
    }
    if (summary === 'coefficients' || batch.tolerance < DEFAULT_TOLERANCE) {
      const paths: Path<S>[][] = [];
      for (const part of cut(replicates, DRAFTED_AT_ONCE)) {
        paths.push(await this.draftAndFinish(matrix, { ...batch, replicates: part }, control));
      }
      return paths.flat();
    }
    const outcomes = await this.onDevice(matrix, control, (context) => solveOnDevice(context, batch, summary));
    const paths = outcomes.map((outcome) =>
      typeof outcome === 'string' ? null : (readCounts(outcome) as unknown as Path<S>),
    );
    reportHandOvers(outcomes, batch, control);
    return fillGaps(paths, replicates, (rest) =>
      cpuBackend.solvePaths(matrix, { ...batch, replicates: rest }, control),
    );
  }

  /** The Gram matrix is most of the work. The CPU solves with it, and refines the answer in f64. */
  async solveRidge(matrix: Matrix, batch: Batch<RidgeReplicate>, control: Control) {
    const { replicates } = batch;
    const tall = replicates.some((replicate) => widthOf(matrix, replicate) < matrix.n);
    const suits = !tall && fitsF32(matrix, batch);
    // Replicates that differ only in their response share one matrix.
    const sameView = (a: RidgeReplicate, b: RidgeReplicate) =>
      a.weights === b.weights && a.columns === b.columns && a.penaltyFactors === b.penaltyFactors;
    const views = replicates.filter((replicate, k) => k === 0 || !sameView(replicate, replicates[k - 1]));
    const grams = suits
      ? await this.onDevice(matrix, control, (each) => gramsOnDevice(each, { ...batch, replicates: views }))
      : [];
    if (!grams[0]) control.handOver(replicates.length, REASONS[tall ? 'tall' : suits ? 'too large' : 'needs f64']);
    let view = -1;
    const drafted = replicates.map((replicate) => {
      if (views[view + 1] === replicate) view++;
      return { ...replicate, draft: grams[view] ?? undefined };
    });
    return cpuBackend.solveRidge(matrix, { ...batch, replicates: drafted }, control);
  }

  async rank(matrix: Matrix, batch: RankBatch, control: Control) {
    const { replicates, score } = batch;
    const tall =
      score === 'ridge' && replicates.some((replicate) => matrix.n > Math.max(512, 2 * widthOf(matrix, replicate)));
    const rankings = tall
      ? replicates.map(() => null)
      : await this.onDevice(matrix, control, (context) => rankOnDevice(context, batch));
    return fillGaps(rankings, replicates, (rest) => {
      control.handOver(rest.length, tall ? REASONS.tall : 'they need more precision or memory than the GPU has');
      return cpuBackend.rank(matrix, { ...batch, replicates: rest }, control);
    });
  }

  /** The device's own f32 solutions, from which the CPU finishes. */
  async draftPaths(matrix: Matrix, batch: PathBatch, control: Control): Promise<(Draft[] | undefined)[]> {
    const outcomes = await this.onDevice(matrix, control, (context) => solveOnDevice(context, batch, 'drafts'));
    reportHandOvers(outcomes, batch, control);
    return outcomes.map((outcome) => (typeof outcome === 'string' ? undefined : readDrafts(outcome)));
  }

  private async draftAndFinish<S extends Summary>(matrix: Matrix, batch: PathBatch<S>, control: Control) {
    const drafts = await this.draftPaths(matrix, batch, control);
    const replicates = batch.replicates.map((replicate, k) => ({ ...replicate, drafts: drafts[k] }));
    return cpuBackend.solvePaths(matrix, { ...batch, replicates }, control);
  }

  private onDevice<Result>(matrix: Matrix, control: Control, work: (context: Context) => Promise<Result>) {
    const { gpu, memory, programs, pace } = this;
    return memory.withMatrix(matrix, (chunks) => work({ gpu, memory, programs, pace, matrix, chunks, control }));
  }
}

/** Unstandardised columns keep their own scales, whose squares and ratios must stay within f32's reach. */
function fitsF32({ scales }: Matrix, { standardize }: Scaling): boolean {
  return standardize || scales.every((scale) => scale === 0 || (scale > 1e-6 && scale < 1e6));
}

function reportHandOvers(outcomes: (DevicePath | keyof typeof REASONS)[], batch: PathBatch, control: Control): void {
  for (const [k, outcome] of outcomes.entries()) {
    // A constant response leaves nothing to solve.
    if (typeof outcome !== 'string' || scaleResponse(batch.replicates[k], batch.intercept).constant) continue;
    control.handOver(1, REASONS[outcome]);
  }
}

/** Replaces the nulls in `results` by what `solve` gives for their items. */
async function fillGaps<Item, Result>(
  results: (Result | null)[],
  items: Item[],
  solve: (rest: Item[]) => Promise<Result[]>,
) {
  const rest = items.filter((_, k) => results[k] === null);
  const solved = rest.length > 0 ? await solve(rest) : [];
  let next = 0;
  return results.map((result) => result ?? solved[next++]);
}

function readCounts({ steps, kkt, entries }: DevicePath): Path<'counts'> {
  const sizes = new Array<number>(steps);
  const hits = new Array<number>(steps);
  for (let step = 0; step < steps; step++) {
    sizes[step] = entries[step] & 0xffff;
    hits[step] = entries[step] >>> 16;
  }
  return { sizes, hits, kkt };
}

function readDrafts({ steps, entries, capacity }: DevicePath): Draft[] {
  const floats = new Float32Array(entries.buffer, entries.byteOffset, entries.length);
  return Array.from({ length: steps }, (_, step) => {
    const start = step * (2 + 2 * capacity) + 2;
    const slots = entries.subarray(start, start + entries[start - 2]);
    return {
      positions: slots.filter((position) => position !== NONE),
      betas: floats
        .subarray(start + capacity, start + capacity + slots.length)
        .filter((_, slot) => slots[slot] !== NONE),
      rest: floats[start - 1],
    };
  });
}

let profile: DeviceProfile = {};
let opening: Promise<GpuBackend> | undefined;

/** The one GPU backend of this thread. After its device is lost, the next call opens another. */
export async function openGpuBackend(): Promise<GpuBackend> {
  opening ??= Gpu.open(profile).then((gpu) => new GpuBackend(gpu));
  const asked = opening;
  const backend = await asked;
  if (!backend.gpu.lost) return backend;
  if (opening === asked) opening = undefined;
  return openGpuBackend();
}

/** Makes later calls use a new device under this profile, so that tests can stand in for lesser hardware. */
export function useDeviceProfile(next: DeviceProfile): void {
  profile = next;
  opening = undefined;
}
