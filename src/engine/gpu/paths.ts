import { type Matrix, roundUp } from '../../data/matrix.ts';
import type { PathBatch, PathReplicate } from '../backend.ts';
import { pathSeconds } from '../cost.ts';
import { DEFAULT_TOLERANCE, shadowedTwins } from '../problem.ts';
import type { Gpu } from './device.ts';
import { Inputs } from './inputs.ts';
import { type Kernel, THREADS } from './programs.ts';
import { HEADER_WORDS, NONE, STATUS, STRUCTS, SUMMARY } from './structs.ts';
import {
  type Context,
  cut,
  type Dispatch,
  fitting,
  type Layout,
  type Plan,
  tablesFor,
  Workspace,
} from './workspace.ts';

export type DeviceSummary = keyof typeof SUMMARY;

/** A path as `path/record.wgsl` writes it. */
export interface DevicePath {
  steps: number;
  kkt: number;
  entries: Uint32Array;
  capacity: number;
}

/** A path, or the reason why the GPU has none. */
export type PathOutcome = DevicePath | 'too large' | 'needs f64';

/** Up to this many values in a view, and slots in its working set, one workgroup does a whole path. */
const WHOLE_VALUES = 2 ** 19;
const WHOLE_SLOTS = 2 * THREADS;
/** More workgroups than any device runs at once would only cost memory. */
const WHOLE_PLACES = 2048;
const MOST_ROUNDS_PER_SUBMISSION = 16;
/** The length of a submission to aim for. Desktop drivers reset the device after about 2 s. */
const SUBMISSION_SECONDS = 0.1;

function stagedThreads(gpu: Gpu): number {
  // Without subgroups, reductions need workgroup memory for every thread.
  return gpu.narrowestSubgroup > 0 ? 256 : THREADS;
}

/** The largest working set whose one shared vector fits workgroup memory beside 8 KiB of lists. */
function mostSlots({ device }: Gpu): number {
  return Math.min(8192, 2 ** Math.floor(Math.log2((device.limits.maxComputeWorkgroupStorageSize - 8192) / 4)));
}

/** Solves every replicate, starting with working sets that usually suffice and enlarging them where they do not. */
export async function solveOnDevice(
  context: Context,
  batch: PathBatch,
  summary: DeviceSummary,
): Promise<PathOutcome[]> {
  const { matrix, gpu } = context;
  const { replicates } = batch;
  const outcomes = new Array<PathOutcome>(replicates.length).fill('too large');
  const tables = tablesFor(matrix, replicates, batch);
  const limit = Math.min(roundUp(tables.width, 4), mostSlots(gpu));
  const steps = replicates.reduce((most, each) => Math.max(most, stepsOf(each, batch)), 0);
  const quads = matrix.stride / 4;
  let pending = replicates.map((_, index) => index);

  for (let capacity = Math.min(limit, roundUp(1.5 * matrix.n + 32, 32)); pending.length > 0; ) {
    const layout: Layout = {
      width: tables.width,
      capacity,
      vectorStride: 2 * quads + capacity * (quads + capacity / 4),
      scalarStride: tables.words,
      outputStride: HEADER_WORDS + steps * (summary === 'drafts' ? 2 + 2 * capacity : 1),
    };
    const places = fitting(gpu, 4 * layout.vectorStride, layout.scalarStride);
    const whole =
      context.chunks.length === 1 && tables.width * matrix.stride <= WHOLE_VALUES && capacity <= WHOLE_SLOTS;
    const most = Math.min(
      whole ? Number.POSITIVE_INFINITY : places,
      fitting(gpu, layout.outputStride, inputWords(matrix, batch, tables.width)),
    );
    if (places === 0 || most === 0) break;

    const outgrown: number[] = [];
    for (const part of cut(pending, most)) {
      const members = part.map((index) => replicates[index]);
      const plan = planPart(matrix, batch, members, summary, layout, Math.min(places, WHOLE_PLACES, part.length));
      if (!whole) plan.places = part.length;
      const output = await Workspace.use(context, plan, (space) =>
        whole ? runWhole(context, space, plan) : runStaged(context, space, plan, members),
      );
      const floats = new Float32Array(output.buffer);
      for (const [k, index] of part.entries()) {
        const start = k * layout.outputStride;
        if (output[start] === STATUS.outgrew) outgrown.push(index);
        else if (output[start] !== STATUS.done) outcomes[index] = 'needs f64';
        else {
          const entries = output.subarray(start + HEADER_WORDS, start + layout.outputStride);
          outcomes[index] = { steps: output[start + 1], kkt: floats[start + 2], entries, capacity };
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

/** A bound on one replicate's share of the `inputs` buffer. */
function inputWords(matrix: Matrix, { replicates }: PathBatch, width: number): number {
  const own = replicates.reduce((most, { columns, penaltyFactors, lambdas, truth }) => {
    const lists =
      (columns?.length ?? 0) + (penaltyFactors?.length ?? 0) + (lambdas?.length ?? 0) + (truth?.length ?? 0);
    return Math.max(most, lists);
  }, 0);
  return 3 * matrix.stride + own + (matrix.twins ? width : 0);
}

function planPart(
  matrix: Matrix,
  batch: PathBatch,
  members: PathReplicate[],
  summary: DeviceSummary,
  layout: Layout,
  places: number,
): Plan {
  const inputs = new Inputs(matrix, batch);
  const records = members.map((replicate) => {
    const { alpha, lambdas, truth, maxSize } = replicate;
    const excluded = shadowedTwins(matrix, replicate, batch);
    const { scale } = inputs.response(replicate).scaled;
    const { response, weights, columns, width, penaltyFactors } = inputs.view(replicate);
    return {
      response,
      weights,
      columns,
      width,
      penaltyFactors,
      excluded: inputs.integers(excluded),
      excludedCount: excluded.length,
      truth: inputs.integers(truth),
      truthCount: truth?.length,
      levels: inputs.floats(lambdas?.map((lambda) => lambda / scale)),
      steps: stepsOf(replicate, batch),
      maxSize: maxSize ?? NONE,
      alpha,
    };
  });
  const fields = {
    ...inputs.scalingFields(members),
    summary: SUMMARY[summary],
    // f32 reaches no further. The CPU takes it from there.
    tolerance: Math.max(batch.tolerance, DEFAULT_TOLERANCE),
    gridRatio: batch.grid.minRatio ** (1 / Math.max(1, batch.grid.count - 1)),
  };
  return { layout, places, inputs, records, fields };
}

async function runWhole({ matrix, pace }: Context, space: Workspace, { layout, places }: Plan): Promise<Uint32Array> {
  const kernel: Kernel = { program: 'wholePath', slotsPerThread: WHOLE_SLOTS / THREADS };
  const each = pathSeconds(matrix.n, layout.width);
  for (let first = 0, dispatch = 0; first < space.count; dispatch++) {
    const size = Math.min(space.count - first, Math.ceil(pace.seconds / each));
    const fields = { firstReplicate: first, endReplicate: first + size, firstStep: dispatch };
    await space.submit([{ kernel, groups: [Math.min(places, size)], fields }]);
    const started = performance.now();
    await space.read('output', 1);
    // A short piece says little about a long one, so the pace at most doubles.
    const measured = (size * each * SUBMISSION_SECONDS * 1000) / (performance.now() - started);
    if (size * each > pace.seconds / 2)
      pace.seconds = Math.min(2 * pace.seconds, Math.max(measured, pace.seconds / 2, 0.02));
    first += size;
  }
  return space.readOutput();
}

async function runStaged(
  context: Context,
  space: Workspace,
  { layout }: Plan,
  members: PathReplicate[],
): Promise<Uint32Array> {
  const threads = stagedThreads(context.gpu);
  const slots = [512, 2048, mostSlots(context.gpu)].find((size) => size >= layout.capacity) as number;
  const stage = (entryPoint: string): Dispatch => ({
    kernel: { program: 'stagedPath', entryPoint, threads, slotsPerThread: slots / threads },
    groups: [space.count],
  });
  const gathers = context.chunks.map((chunk) => ({ ...stage('gatherStage'), chunk }));
  const round = [...space.products(members), stage('reviewStage'), ...gathers, stage('solveStage')];

  await space.submit([...space.describeViews(), stage('startStage')]);
  for (let rounds = 1; ; ) {
    await space.submit(Array.from({ length: rounds }, () => round).flat());
    const started = performance.now();
    const states = await space.read('paths', space.count * STRUCTS.path.words);
    if (members.every((_, k) => STRUCTS.path.field(states, k, 'status') !== STATUS.running)) return space.readOutput();
    const affordable = Math.floor((rounds * SUBMISSION_SECONDS * 1000) / (performance.now() - started));
    rounds = Math.max(1, Math.min(2 * rounds, affordable, MOST_ROUNDS_PER_SUBMISSION));
  }
}
