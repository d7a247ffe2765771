import { cut } from '../../data/indices.ts';
import { type Matrix, roundUp } from '../../data/matrix.ts';
import type { PathBatch, PathReplicate } from '../backend.ts';
import { rankSeconds } from '../cost.ts';
import { cpuTasks } from '../cpu/backend.ts';
import type { GroupBasis } from '../cpu/group-basis.ts';
import { closedPositions, DEFAULT_TOLERANCE, mayStopEarly, nullLogistic } from '../problem.ts';
import { runTask } from '../threads/pool.ts';
import { distinctViews, Inputs } from './inputs.ts';
import type { DevicePath } from './outcomes.ts';
import { mostSlots, runStaged, runWhole, WHOLE_SLOTS } from './path-runs.ts';
import { HEADER_WORDS, NONE, ROW_VECTORS, STATUS, SUMMARY } from './structs.ts';
import { type Context, fitting, type Layout, tablesFor, Workspace } from './workspace.ts';

type Prepared = PathReplicate & { basis?: GroupBasis };

export type DeviceSummary = keyof typeof SUMMARY;

/** A path, or the reason why the GPU has none. */
export type PathOutcome = DevicePath | 'too large' | 'needs f64';

/** Up to this many values in a view, one workgroup does a whole path. */
const WHOLE_VALUES = 2 ** 19;
/** More workgroups than any device runs at once would only cost memory. */
const WHOLE_PLACES = 2048;
/** A basis that stretches its columns by more than this magnifies f32's rounding too much. */
const MOST_STRETCH = 100;

/** Solves every replicate, starting with working sets that usually suffice and enlarging them where they do not. */
export async function solveOnDevice(
  context: Context,
  batch: PathBatch,
  summary: DeviceSummary,
): Promise<PathOutcome[]> {
  const { matrix, gpu } = context;
  const replicates = await withGroupBases(context, batch);
  const tooSteep = ({ basis }: Prepared) => basis?.maps.some((factor) => Math.abs(factor) > MOST_STRETCH);
  const outcomes = replicates.map((each): PathOutcome => (tooSteep(each) ? 'needs f64' : 'too large'));
  const tables = tablesFor(matrix, replicates, batch);
  const limit = Math.min(roundUp(tables.width, 4), mostSlots(gpu));
  const steps = replicates.reduce((most, each) => Math.max(most, stepsOf(each, batch)), 0);
  // Groups bring more variables than samples into a model, and never leave a working set.
  const usual = (replicates[0].groups ? 3 : 1.5) * matrix.n + 32;
  const quads = matrix.stride / 4;
  let pending = [...replicates.keys()].filter((index) => outcomes[index] === 'too large');

  for (let capacity = Math.min(limit, roundUp(usual, 32)); pending.length > 0; ) {
    const layout: Layout = {
      width: tables.width,
      capacity,
      vectorStride: ROW_VECTORS * quads + capacity * (quads + capacity / 4),
      scalarStride: tables.words,
      outputStride: HEADER_WORDS + steps * { counts: 2, losses: 1, drafts: 2 + 2 * capacity }[summary],
    };
    const places = fitting(gpu, 4 * layout.vectorStride, layout.scalarStride);
    const whole =
      context.chunks.length === 1 && tables.width * matrix.stride <= WHOLE_VALUES && capacity <= WHOLE_SLOTS;
    const most = Math.min(
      whole ? Number.POSITIVE_INFINITY : places,
      fitting(gpu, layout.outputStride, inputWords(matrix, replicates, tables.width)),
    );
    if (places === 0 || most === 0) break;

    const outgrown: number[] = [];
    for (const part of cut(pending, most)) {
      const members = part.map((index) => replicates[index]);
      const used = whole ? Math.min(places, WHOLE_PLACES, part.length) : part.length;
      const plan = { layout, places: used, ...describePart(matrix, batch, members, summary) };
      const output = await Workspace.use(context, plan, (space) =>
        whole ? runWhole(context, space, plan, members) : runStaged(context, space, plan, members),
      );
      const floats = new Float32Array(output.buffer);
      for (const [k, index] of part.entries()) {
        const start = k * layout.outputStride;
        if (output[start] === STATUS.outgrew) outgrown.push(index);
        else if (output[start] !== STATUS.done) outcomes[index] = 'needs f64';
        else {
          const entries = output.subarray(start + HEADER_WORDS, start + layout.outputStride);
          const responseScale = plan.records[k].scale;
          outcomes[index] = { steps: output[start + 1], kkt: floats[start + 2], entries, capacity, responseScale };
        }
      }
      if (summary !== 'drafts')
        context.control.advance(part.filter((index) => typeof outcomes[index] !== 'string').length);
    }
    pending = capacity < limit ? outgrown : [];
    capacity = Math.min(limit, 3 * capacity);
  }
  return outcomes;
}

function stepsOf({ lambdas, maxSteps }: PathReplicate, { grid }: PathBatch): number {
  return Math.min(lambdas?.length ?? grid.count, maxSteps ?? Number.POSITIVE_INFINITY);
}

/** A batch is either all group lassos or none. */
async function withGroupBases({ matrix, control }: Context, batch: PathBatch): Promise<Prepared[]> {
  const { replicates, intercept, standardize } = batch;
  if (!replicates[0].groups) return replicates;
  const { views, viewOf } = distinctViews(replicates);
  const seconds = () => 20 * rankSeconds(matrix.n, matrix.p, 'correlation');
  const bases = await runTask(cpuTasks.bases, matrix, { intercept, standardize }, views, seconds, {
    ...control,
    advance() {},
  });
  return replicates.map((replicate, k) => ({ ...replicate, basis: bases[viewOf[k]] }));
}

/** A bound on one replicate's share of the `inputs` buffer. */
function inputWords(matrix: Matrix, replicates: Prepared[], width: number): number {
  const own = replicates.reduce((most, { columns, penaltyFactors, lambdas, truth, excluded, basis }) => {
    const lists = [columns, penaltyFactors, lambdas, truth, excluded].reduce(
      (sum, list) => sum + (list?.length ?? 0),
      0,
    );
    return Math.max(most, lists + (basis ? basis.maps.length + 5 * width : 0));
  }, 0);
  return 3 * matrix.stride + own + (matrix.twins ? width : 0);
}

function describePart(matrix: Matrix, batch: PathBatch, members: Prepared[], summary: DeviceSummary) {
  const inputs = new Inputs(matrix, batch, members);
  const records = members.map((replicate) => {
    const { alpha, lambdas, truth, maxSize, heldOut, groups, basis, taper } = replicate;
    const excluded = closedPositions(matrix, replicate, batch);
    const { scale, response, weights, columns, width, penaltyFactors } = inputs.view(replicate);
    return {
      scale,
      response,
      weights,
      columns,
      width,
      penaltyFactors: basis ? inputs.floats(basis.weights) : penaltyFactors,
      excluded: inputs.integers(excluded),
      excludedCount: excluded.length,
      truth: inputs.integers(truth),
      truthCount: truth?.length,
      heldOut: inputs.floats(heldOut, matrix.stride),
      levels: inputs.floats(lambdas?.map((lambda) => lambda / scale)),
      steps: stepsOf(replicate, batch),
      maxSize: maxSize ?? NONE,
      mayStopEarly: +mayStopEarly(replicate),
      alpha,
      taperStart: taper?.start,
      taperEnd: taper?.end,
      nullLoss: replicate.family === 'binomial' ? nullLogistic(replicate, batch.intercept).loss : 1,
      groupCount: basis?.ranks.length,
      groupPositions: inputs.integers(groups?.positions),
      groupStarts: inputs.integers(groups?.starts),
      groupRanks: inputs.integers(basis?.ranks),
      maps: inputs.floats(basis?.maps),
      mapStarts: inputs.integers(basis?.mapStarts),
    };
  });
  const fields = {
    ...inputs.scalingFields(),
    summary: SUMMARY[summary],
    // f32 reaches no further. The CPU takes it from there.
    tolerance: Math.max(batch.tolerance, DEFAULT_TOLERANCE),
    gridRatio: batch.grid.minRatio ** (1 / Math.max(1, batch.grid.count - 1)),
  };
  return { inputs, records, fields };
}
