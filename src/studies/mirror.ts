import { OptionError } from '../data/errors.ts';
import { list, nonNegative, numberWhere, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { type CommonOptions, type CommonResult, commonOptions, hostOnlyOutcome, Session } from '../engine/session.ts';
import { NO_MATRIX, runTask } from '../engine/threads/pool.ts';
import { CHOOSERS, CURVES, type MirrorSimulation, type MirrorSums, mirrorTask } from './mirror-runs.ts';

export interface MirrorStudyOptions extends Omit<CommonOptions, 'tolerance'>, Partial<MirrorSimulation> {
  /** Default: 1,000. */
  runs?: number;
}

/** Means over the runs, at one group size. The four curves have an entry for each of `sizes`. */
export interface MirrorCurves {
  groupSize: number;
  /** Numbers of coefficients kept. */
  sizes: number[];
  /** ‖μ̂ − μ‖²/n */
  predictionError: number[];
  /** Mallows's Cp, which takes no account of the selection. */
  cp: number[];
  /**
   * The prediction error if the selection could see the signal itself. Cp and the true error mirror each
   * other in it.
   */
  oracle: number[];
  correctedCp: number[];
  /**
   * The size at each curve's minimum, up to n/2, and its error over the best size's. The ratio is null
   * if a run's best error is 0.
   */
  choices: Record<(typeof CHOOSERS)[number], { size: number; lossRatio: number | null }>;
}

export interface MirrorStudyResult extends CommonResult {
  /** The number of coefficients. */
  n: number;
  byGroupSize: MirrorCurves[];
  runs: number;
  seed: number;
}

const MOST_COEFFICIENTS = 1_000_000;
/** Runs are summed in at most this many ranges, whatever the number of threads, so the sums do not depend on it. */
const MOST_RANGES = 64;
const SECONDS_PER_VALUE = 7e-8;

const { tolerance, ...sessionOptions } = commonOptions;
const schema = v.strictObject({
  ...sessionOptions,
  runs: v.optional(wholeNumber(1, 1_000_000), 1000),
  blocks: v.optional(wholeNumber(1), 250),
  blockSize: v.optional(wholeNumber(1), 20),
  activities: v.optional(
    list(numberWhere('a probability', (value) => value >= 0 && value <= 1)),
    [0.95, 0.8, 0.5, 0.05, 0],
  ),
  shares: v.optional(list(nonNegative), [0.02, 0.02, 0.01, 0.2, 0.75]),
  scale: v.optional(positive, 5),
  sigma: v.optional(positive, 1),
  groupSizes: v.optional(list(wholeNumber(1)), [20, 5, 2, 1]),
});

/**
 * Simulates the mirror effect: after selection, Cp falls as far below the oracle's error as the true
 * error lies above it.
 */
export async function mirrorStudy(options: MirrorStudyOptions = {}): Promise<MirrorStudyResult> {
  const { runs, backend, threads, signal, onProgress, ...simulation } = parseOptions(schema, options);
  const { groupSizes, activities, shares, seed } = simulation;
  const n = simulation.blocks * simulation.blockSize;
  if (n > MOST_COEFFICIENTS)
    throw new OptionError(`blocks times blockSize must be at most ${MOST_COEFFICIENTS}, but is ${n}`);
  const uneven = groupSizes.find((size) => n % size !== 0);
  if (uneven) throw new OptionError(`groupSizes must divide the ${n} coefficients, but ${uneven} does not`);
  if (shares.length !== activities.length || shares.every((share) => share === 0)) {
    throw new OptionError(
      `shares must have one entry for each of the ${activities.length} activities, and not all zero`,
    );
  }

  const outcome = await hostOnlyOutcome({ backend, signal });
  const size = Math.ceil(runs / Math.min(MOST_RANGES, Math.ceil((4 * MOST_COEFFICIENTS) / n)));
  const ranges = Array.from({ length: Math.ceil(runs / size) }, (_, k) => ({
    first: k * size,
    count: Math.min(size, runs - k * size),
  }));
  const each = SECONDS_PER_VALUE * n * groupSizes.length;
  const { control } = await Session.open(
    { backend: 'cpu', threads, signal, onProgress },
    { replicates: runs, seconds: runs * each, hostShare: 1 },
  );
  const inRuns = { ...control, advance: (done: number) => control.advance(done * size) };
  const parts = await runTask(mirrorTask, NO_MATRIX, simulation, ranges, ({ count }) => count * each, inRuns);
  const byGroupSize = groupSizes.map((groupSize, k) =>
    average(
      groupSize,
      parts.map((part) => part[k]),
      runs,
    ),
  );
  return { n, byGroupSize, runs, seed, ...outcome };
}

function average(groupSize: number, parts: MirrorSums[], runs: number): MirrorCurves {
  function mean(pick: (sums: MirrorSums) => Float64Array): number[] {
    const total = new Float64Array(pick(parts[0]).length);
    for (const values of parts.map(pick)) for (let k = 0; k < total.length; k++) total[k] += values[k];
    return Array.from(total, (sum) => sum / runs);
  }
  const [predictionError, cp, oracle, correctedCp] = CURVES.map((_, c) => mean(({ curves }) => curves[c]));
  const [sizes, ratios] = [mean((sums) => sums.sizes), mean((sums) => sums.lossRatios)];
  const choices = CHOOSERS.map((name, c) => [
    name,
    { size: sizes[c], lossRatio: Number.isFinite(ratios[c]) ? ratios[c] : null },
  ]);
  return {
    groupSize,
    sizes: cp.map((_, kept) => kept * groupSize),
    predictionError,
    cp,
    oracle,
    correctedCp,
    choices: Object.fromEntries(choices),
  };
}
