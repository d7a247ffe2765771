import { cut } from '../../data/indices.ts';
import type { RankBatch, Ranking, Replicate, Scaling } from '../backend.ts';
import { STANDARD_SCALING } from '../problem.ts';
import { Inputs } from './inputs.ts';
import { THREADS, TILE } from './programs.ts';
import { STATUS } from './structs.ts';
import { type Context, type Dispatch, fitting, type Layout, tablesFor, Workspace } from './workspace.ts';

/** Multiply-adds in one submission: about 0.2 s on an integrated GPU. */
const SUBMISSION_WORK = 2 ** 35;
/** One workgroup's multiply-adds in one submission. */
const WORKGROUP_WORK = 2 ** 27;
/** Summing longer runs of columns in f32 would lose digits. */
const MOST_GRAM_QUADS = 1024;

interface Task<Result> {
  replicates: Replicate[];
  scaling: Scaling;
  withGram: boolean;
  keep: number;
  run(space: Workspace, layout: Layout, members: Replicate[]): Promise<Result[]>;
}

/** Runs a task in parts that fit the device. Every result is null if not even one replicate does. */
async function inParts<Result>(context: Context, task: Task<Result>): Promise<(Result | null)[]> {
  const { matrix, gpu } = context;
  const { n, stride } = matrix;
  const { replicates, scaling, withGram, keep } = task;
  const { width, words } = tablesFor(matrix, replicates, scaling);
  const layout: Layout = {
    width,
    capacity: keep,
    vectorStride: stride / 4,
    scalarStride: words + (withGram ? (stride + 4) * stride : 0),
    outputStride: 1 + 2 * keep,
  };
  const room = fitting(gpu, layout.scalarStride, keep * 8, 2 * (stride + width));
  // Ranking takes a pass over the scores for every THREADS variables kept.
  if (room === 0 || (keep * width) / THREADS > WORKGROUP_WORK) return replicates.map(() => null);

  const results: Result[][] = [];
  for (const members of cut(replicates, Math.min(room, Math.ceil(SUBMISSION_WORK / (width * stride))))) {
    const inputs = new Inputs(matrix, scaling, members);
    const records = members.map((replicate) => {
      const view = inputs.view(replicate);
      // Centring and rows without weight leave zero eigenvalues, as does having fewer columns than rows.
      const unweighted = replicate.weights?.filter((weight) => weight === 0).length ?? 0;
      return Object.assign(view, { nullity: Math.max(1 + unweighted, n - view.width) });
    });
    const plan = { layout, places: members.length, inputs, records, fields: inputs.scalingFields() };
    results.push(await Workspace.use(context, plan, (space) => task.run(space, layout, members)));
  }
  return results.flat();
}

async function multiplyRows({ matrix, chunks }: Context, space: Workspace, { width }: Layout, members: Replicate[]) {
  const tiles = Math.ceil(matrix.stride / TILE);
  const affordable = Math.ceil(SUBMISSION_WORK / (4 * space.count * (tiles * TILE) ** 2));
  const subsets = members.some(({ columns }) => columns);
  await space.submit(space.describeViews());
  for (const chunk of chunks) {
    const end = Math.ceil((subsets ? width : chunk.endColumn) / 4);
    for (let firstStep = subsets ? 0 : Math.floor(chunk.firstColumn / 4); firstStep < end; ) {
      const endStep = Math.min(end, firstStep + Math.min(affordable, MOST_GRAM_QUADS));
      const groups: Dispatch['groups'] = [tiles, tiles, space.count];
      await space.submit([{ kernel: { program: 'gram' }, groups, chunk, fields: { firstStep, endStep } }]);
      firstStep = endStep;
    }
  }
}

async function solveMinimalRidge({ matrix: { n } }: Context, space: Workspace): Promise<void> {
  const rows = Math.ceil(Math.min(WORKGROUP_WORK, SUBMISSION_WORK / 16 / space.count) / n ** 2);
  for (let firstStep = 0; firstStep < n; firstStep += rows) {
    const fields = { firstStep, endStep: Math.min(n, firstStep + rows) };
    await space.submit([{ kernel: { program: 'minimalRidge' }, groups: [space.count], fields }]);
  }
}

/** Null where the device is too small, or f32 cannot decide. */
export function rankOnDevice(context: Context, { replicates, score, keep }: RankBatch): Promise<(Ranking | null)[]> {
  async function run(space: Workspace, layout: Layout, members: Replicate[]): Promise<(Ranking | null)[]> {
    if (score === 'ridge') {
      await multiplyRows(context, space, layout, members);
      await solveMinimalRidge(context, space);
    } else {
      const groups: Dispatch['groups'] = [Math.ceil(layout.vectorStride / THREADS), space.count];
      await space.submit([...space.describeViews(), { kernel: { program: 'weigh' }, groups }]);
    }
    await space.submit([...space.products(members), { kernel: { program: 'topK' }, groups: [space.count] }]);
    const output = await space.readOutput();
    const floats = new Float32Array(output.buffer);
    const rankings = members.map(({ columns }, k) => {
      const start = k * layout.outputStride + 1;
      const end = start + Math.min(keep, columns?.length ?? context.matrix.p);
      const ranking = { positions: output.subarray(start, end), scores: floats.subarray(start + keep, end + keep) };
      return output[start - 1] === STATUS.done ? ranking : null;
    });
    context.control.advance(rankings.filter(Boolean).length);
    return rankings;
  }
  return inParts(context, { replicates, scaling: STANDARD_SCALING, withGram: score === 'ridge', keep, run });
}

/** The Gram matrix of each view's rows, with `matrix.stride` values a row. */
export function gramsOnDevice(
  context: Context,
  replicates: Replicate[],
  scaling: Scaling,
): Promise<(Float32Array | null)[]> {
  const { stride } = context.matrix;
  async function run(space: Workspace, layout: Layout, members: Replicate[]): Promise<Float32Array[]> {
    await multiplyRows(context, space, layout, members);
    const scalars = new Float32Array((await space.read('scalars', space.count * layout.scalarStride)).buffer);
    return members.map((_, k) => {
      const end = (k + 1) * layout.scalarStride - 4 * stride;
      return scalars.slice(end - stride * stride, end);
    });
  }
  return inParts(context, { replicates, scaling, withGram: true, keep: 0, run });
}
