import { cut } from '../../data/indices.ts';
import type { Matrix } from '../../data/matrix.ts';
import type {
  Backend,
  Control,
  Path,
  PathBatch,
  PathReplicate,
  RankBatch,
  Scaling,
  Summaries,
  Summary,
} from '../backend.ts';
import { cpuBackend } from '../cpu/backend.ts';
import type { Draft } from '../cpu/follower.ts';
import { DEFAULT_TOLERANCE, hasClosedForm, scaleResponse, widthOf } from '../problem.ts';
import { type DeviceProfile, Gpu } from './device.ts';
import { distinctViews } from './inputs.ts';
import { Memory } from './memory.ts';
import { type DevicePath, readDrafts, readers } from './outcomes.ts';
import { type DeviceSummary, solveOnDevice } from './paths.ts';
import { Programs } from './programs.ts';
import { gramsOnDevice, rankOnDevice } from './scores.ts';
import type { Context } from './workspace.ts';

const REASONS = {
  'too large': 'they need more memory or larger working sets than this GPU has',
  'needs f64': 'they need more precision than the GPU has',
  tall: 'ridge on more samples than variables is quicker there',
};

/** Drafts are bulky, so only this many replicates' worth are held at a time. */
const DRAFTED_AT_ONCE = 1024;

type Route = Backend['solvePaths'];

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
    if (!fitsF32(matrix, batch)) {
      control.handOver(batch.replicates.length, REASONS['needs f64']);
      return cpuBackend.solvePaths(matrix, batch, control);
    }
    const needsF64 = !(batch.summary in readers) || batch.tolerance < DEFAULT_TOLERANCE;
    const routeOf = (each: PathReplicate): Route =>
      hasClosedForm(each)
        ? this.solveRidges
        : needsF64 || each.refit || each.measure
          ? this.draftAndFinish
          : this.summariseOnDevice;
    const paths = new Array<Path<S>>(batch.replicates.length);
    const routes = batch.replicates.map(routeOf);
    for (const route of new Set(routes)) {
      const places = [...routes.keys()].filter((k) => routes[k] === route);
      const solved = await route.bind(this)(
        matrix,
        { ...batch, replicates: places.map((k) => batch.replicates[k]) },
        control,
      );
      for (const [next, k] of places.entries()) paths[k] = solved[next];
    }
    return paths;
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
    const paths = await this.followPaths(matrix, batch, 'drafts', control);
    return paths.map((path) => (path ? readDrafts(path) : undefined));
  }

  private async draftAndFinish<S extends Summary>(
    matrix: Matrix,
    batch: PathBatch<S>,
    control: Control,
  ): Promise<Path<S>[]> {
    const paths: Path<S>[][] = [];
    for (const part of cut(batch.replicates, DRAFTED_AT_ONCE)) {
      const drafts = await this.draftPaths(matrix, { ...batch, replicates: part }, control);
      const replicates = part.map((replicate, k) => ({ ...replicate, drafts: drafts[k] }));
      paths.push(await cpuBackend.solvePaths(matrix, { ...batch, replicates }, control));
    }
    return paths.flat();
  }

  private async summariseOnDevice<S extends Summary>(
    matrix: Matrix,
    batch: PathBatch<S>,
    control: Control,
  ): Promise<Path<S>[]> {
    const read = readers[batch.summary] as (path: DevicePath) => Summaries[S];
    const outcomes = await this.followPaths(matrix, batch, batch.summary as DeviceSummary, control);
    const paths = outcomes.map((path) => path && Object.assign(read(path), { kkt: path.kkt }));
    return fillGaps(paths, batch.replicates, (replicates) =>
      cpuBackend.solvePaths(matrix, { ...batch, replicates }, control),
    );
  }

  /** Null, with a warning, for each path that the device could not follow. */
  private async followPaths(matrix: Matrix, batch: PathBatch, summary: DeviceSummary, control: Control) {
    const outcomes = await this.onDevice(matrix, control, (context) => solveOnDevice(context, batch, summary));
    return outcomes.map((outcome, k) => {
      if (typeof outcome !== 'string') return outcome;
      // A constant response leaves nothing to solve.
      if (!scaleResponse(batch.replicates[k], batch.intercept).constant) control.handOver(1, REASONS[outcome]);
      return null;
    });
  }

  /** The Gram matrix is most of the work. The CPU solves with it, and refines the answer in f64. */
  private async solveRidges<S extends Summary>(
    matrix: Matrix,
    batch: PathBatch<S>,
    control: Control,
  ): Promise<Path<S>[]> {
    const { replicates } = batch;
    const tall = replicates.some((replicate) => widthOf(matrix, replicate) < matrix.n);
    const { views, viewOf } = distinctViews(replicates);
    const grams = tall ? [] : await this.onDevice(matrix, control, (context) => gramsOnDevice(context, views, batch));
    if (!grams[0]) control.handOver(replicates.length, REASONS[tall ? 'tall' : 'too large']);
    const drafted = replicates.map((replicate, k) => ({ ...replicate, gram: grams[viewOf[k]] ?? undefined }));
    return cpuBackend.solvePaths(matrix, { ...batch, replicates: drafted }, control);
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
