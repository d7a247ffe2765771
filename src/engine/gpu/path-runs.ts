/** The two ways to run the path kernels, each in submissions that stay short. */
import type { PathReplicate } from '../backend.ts';
import { replicateSeconds } from '../cost.ts';
import type { Gpu } from './device.ts';
import { type Kernel, THREADS } from './programs.ts';
import { STATUS, STRUCTS } from './structs.ts';
import type { Context, Dispatch, Plan, Workspace } from './workspace.ts';

/** The largest working set of a whole path. */
export const WHOLE_SLOTS = 2 * THREADS;
const MOST_ROUNDS_PER_SUBMISSION = 16;
/** The length of a submission to aim for. Desktop drivers reset the device after about 2 s. */
const SUBMISSION_SECONDS = 0.1;

function modelOf([{ groups, family }]: PathReplicate[]) {
  return groups ? 'GroupLasso' : family === 'binomial' ? 'Logistic' : 'ElasticNet';
}

function stagedThreads(gpu: Gpu): number {
  // Without subgroups, reductions need workgroup memory for every thread.
  return gpu.narrowestSubgroup > 0 ? 256 : THREADS;
}

/** The largest working set whose one shared vector fits workgroup memory beside 8 KiB of lists. */
export function mostSlots({ device }: Gpu): number {
  return Math.min(8192, 2 ** Math.floor(Math.log2((device.limits.maxComputeWorkgroupStorageSize - 8192) / 4)));
}

export async function runWhole(
  { matrix, pace }: Context,
  space: Workspace,
  { layout, places }: Plan,
  members: PathReplicate[],
): Promise<Uint32Array> {
  const kernel: Kernel = { program: `whole${modelOf(members)}`, slotsPerThread: WHOLE_SLOTS / THREADS };
  const each = replicateSeconds(matrix.n, layout.width, { ...members[0], maxSteps: undefined });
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

export async function runStaged(
  context: Context,
  space: Workspace,
  { layout }: Plan,
  members: PathReplicate[],
): Promise<Uint32Array> {
  const threads = stagedThreads(context.gpu);
  const slots = [512, 2048, mostSlots(context.gpu)].find((size) => size >= layout.capacity) as number;
  const program = `staged${modelOf(members)}` as const;
  const stage = (entryPoint: string): Dispatch => ({
    kernel: { program, entryPoint, threads, slotsPerThread: slots / threads },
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
