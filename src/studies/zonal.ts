import { type DesignInput, matrixOf, toDesign } from '../data/design.ts';
import { InputError, OptionError } from '../data/errors.ts';
import { cut, indices } from '../data/indices.ts';
import { distinctColumns } from '../data/matrix.ts';
import { list, nonNegative, numberWhere, oneOf, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { RandomStream } from '../data/random.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import type { Screener } from '../estimators/screeners.ts';
import { adjustedP, unadjustedP } from '../inference/combine.ts';
import { significanceOption } from '../inference/findings.ts';
import { checkSelector, type MultiSplitOptions, selectorOptions } from '../inference/multi-split.ts';
import type { CoefficientTest, RefitJob } from '../inference/refit.ts';
import { SELECTORS, selectorCost } from '../inference/selectors.ts';
import { drawSplit, LEAST_ROWS } from '../inference/splits.ts';
import { findStandIns } from '../inference/stand-ins.ts';
import { refitAll, runTrials, testsByVariable } from '../inference/trials.ts';
import { type Planted, plantInDesign, plantInSimulated, signalOf, type ZonalSimulation } from './zonal-runs.ts';

export interface ZonalStudyOptions
  extends CommonOptions,
    Partial<ZonalSimulation>,
    Pick<MultiSplitOptions, 'keep' | 'lambda' | 'significance' | 'seed'> {
  /** The sizes of the small coefficients to try, in units of the noise. Default: 0, 0.02, 0.2, 0.3, 0.5, 1, 2. */
  sizes?: readonly number[];
  /** Simulated data sets at each size. Default: 400. */
  runs?: number;
  /** Splits of each. Default: 50. */
  splits?: number;
  /** Default: `lasso`, at λ = √(2·ln p/rows selected on) unless `keep` or `lambda` is given. */
  selector?: MultiSplitOptions['selector'];
}

/** Means over the runs, at one size of the small coefficients. */
export interface ZonalPoint {
  size: number;
  /** The share of runs in which an inactive variable is significant. */
  familywiseError: number;
  /** Its Monte Carlo standard error. */
  standardError: number;
  /** The share of runs with a finding that has no active variable among its stand-ins either. */
  setError: number;
  /** The share of splits that select every active variable. */
  containment: number;
  /** A split's largest absolute bias, for one standard deviation of the variable. */
  bias: number;
  /** The share of runs whose adjusted intervals all hold their coefficients. */
  jointCoverage: number;
  /** The share of the bounded unadjusted intervals that hold theirs; null if there are none. */
  coverage: number | null;
  /** The shares of the large and of the small coefficients that are significant. */
  largePower: number;
  smallPower: number;
}

export interface ZonalStudyResult extends CommonResult {
  points: ZonalPoint[];
  n: number;
  p: number;
  runs: number;
  splits: number;
  significance: number;
  seed: number;
  kkt: number;
}

const MOST_SIMULATED_VALUES = 1e7;
const MOST_TRIALS_IN_RUN = 10_000;
/** Runs in progress at once, so that one's drawing and summing up overlap another's solving. */
const RUNS_AT_ONCE = 4;

const schema = v.strictObject({
  ...commonOptions,
  ...selectorOptions,
  selector: v.optional(oneOf(SELECTORS), 'lasso'),
  significance: significanceOption,
  sizes: v.optional(list(nonNegative), [0, 0.02, 0.2, 0.3, 0.5, 1, 2]),
  runs: v.optional(wholeNumber(1, 100_000), 400),
  splits: v.optional(wholeNumber(1), 50),
  n: v.optional(wholeNumber(2 * LEAST_ROWS)),
  p: v.optional(wholeNumber(1)),
  correlation: v.optional(numberWhere('a number between -1 and 1', (value) => Math.abs(value) < 1)),
  largeCount: v.optional(wholeNumber(1), 3),
  largeSize: v.optional(positive, 2),
  smallCount: v.optional(wholeNumber(1), 4),
});

type Plan = v.InferOutput<typeof schema> & ZonalSimulation;

function readPlan(x: DesignInput | null, options: ZonalStudyOptions) {
  const parsed = parseOptions(schema, options);
  checkSelector(parsed);
  const matrix = x && matrixOf(toDesign(x));
  const misplaced = matrix && (['n', 'p', 'correlation'] as const).find((key) => parsed[key] !== undefined);
  if (misplaced)
    throw new OptionError(`${misplaced} describes the simulated design, so it cannot be used with your own`);
  const { n = 200, p = 300 } = matrix ?? parsed;
  if (!matrix && n * p > MOST_SIMULATED_VALUES)
    throw new OptionError(`n times p must be at most ${MOST_SIMULATED_VALUES}`);
  if (parsed.sizes.length * parsed.splits > MOST_TRIALS_IN_RUN)
    throw new OptionError(`splits times the number of sizes must be at most ${MOST_TRIALS_IN_RUN}`);
  const usable = matrix ? distinctColumns(matrix) : indices(p);
  const least = parsed.largeCount + parsed.smallCount + 1;
  if (n < 2 * LEAST_ROWS || usable.length < least)
    throw new InputError(
      `The study needs ${2 * LEAST_ROWS} samples and ${least} distinct variables, but has ${n} and ${usable.length}`,
    );
  const fixed = parsed.selector === 'lasso' && parsed.keep === undefined;
  const lambda = parsed.lambda ?? (fixed ? Math.sqrt((2 * Math.log(p)) / (n >> 1)) : undefined);
  const plan: Plan = { ...parsed, n, p, lambda, correlation: parsed.correlation ?? 0.7 };
  const plant = (random: RandomStream) =>
    matrix ? plantInDesign(matrix, usable, plan, random) : plantInSimulated(plan, random);
  return { plan, plant };
}

/**
 * Multi sample splitting as some coefficients grow from negligible to easily selected. In between they
 * are missed yet bias the refit, which is the zone that Bühlmann and Mandozzi (2014) assume to be empty.
 * With `x` null, each run simulates its own design.
 */
export async function zonalStudy(
  x: DesignInput | null = null,
  options: ZonalStudyOptions = {},
): Promise<ZonalStudyResult> {
  const { plan, plant } = readPlan(x, options);
  const { n, p, runs, splits, sizes, significance, seed } = plan;
  const trials = runs * splits * sizes.length;
  const { fits, seconds } = selectorCost(plan, n >> 1, p);
  const session = await Session.open(plan, { replicates: trials * fits, seconds: trials * seconds, hostShare: 0.7 });

  const outcomes = new Array<Awaited<ReturnType<typeof simulateRun>>>(runs);
  let next = 0;
  async function work(): Promise<void> {
    while (next < runs) {
      const run = next++;
      const random = new RandomStream(seed, 'zonal', run);
      outcomes[run] = await simulateRun(plant(random), random, { ...plan, seed: random.below(2 ** 32) }, session);
    }
  }
  await Promise.all(Array.from({ length: RUNS_AT_ONCE }, work)).finally(() => {
    next = runs;
  });

  const points = sizes.map((size, k): ZonalPoint => {
    const mean = (key: keyof Score) => outcomes.reduce((sum, { scores }) => sum + scores[k][key], 0) / runs;
    const familywiseError = mean('familywiseError');
    return {
      size,
      familywiseError,
      standardError: Math.sqrt((familywiseError * (1 - familywiseError)) / runs),
      setError: mean('setError'),
      containment: mean('containment'),
      bias: mean('bias'),
      jointCoverage: mean('jointCoverage'),
      coverage: mean('bounded') > 0 ? mean('covered') / mean('bounded') : null,
      largePower: mean('largePower'),
      smallPower: mean('smallPower'),
    };
  });
  const kkt = outcomes.reduce((worst, each) => Math.max(worst, each.kkt), 0);
  return { points, n, p, runs, splits, significance, seed, kkt, ...session.outcome(kkt) };
}

/** Every size sees the same design, noise and splits. */
async function simulateRun(planted: Planted, random: RandomStream, plan: Plan, session: Session) {
  const { n, splits, sizes, largeSize, seed, tolerance } = plan;
  const screener = { matrix: planted.matrix, session, tolerance, family: 'gaussian' as const, covariates: [] };
  const noise = Float64Array.from({ length: n }, () => random.normal());
  const drawn = Array.from({ length: splits }, (_, index) => drawSplit(index, n >> 1, n, seed));
  const signals = sizes.map((size) => signalOf(planted, largeSize, size));
  const trials = signals.flatMap(({ mean }) => {
    const y = mean.map((value, i) => value + noise[i]);
    return drawn.map((split) => ({ y, split }));
  });
  const { jobs, tests, kkt } = await runTrials(screener, plan, trials);
  // A refit's mean is its fit to the response without noise.
  const means = await refitAll(
    screener,
    jobs.map((job, k) => ({ ...job, y: signals[Math.floor(k / splits)].mean })),
  );
  const scores = signals.map(({ beta }, k) => {
    const own = <Item>(items: Item[]) => cut(items, splits)[k];
    return score(screener, plan, planted, beta, { jobs: own(jobs), tests: own(tests), means: own(means) });
  });
  return { scores: await Promise.all(scores), kkt };
}

type Score = Awaited<ReturnType<typeof score>>;

async function score(
  screener: Screener,
  { splits, significance }: Plan,
  { matrix, large, small }: Planted,
  beta: Map<number, number>,
  { jobs, tests, means }: { jobs: RefitJob[]; tests: CoefficientTest[][]; means: CoefficientTest[][] },
) {
  const rule = { splits, significance, aggregation: 'quantile' as const };
  const tested = [...testsByVariable(tests)].map(([variable, own]) => ({
    variable,
    pValue: adjustedP(own, rule),
    jointlyCovered: adjustedP(own, rule, beta.get(variable)) > significance,
    bounded: unadjustedP(own, rule, Number.MAX_VALUE) <= significance,
    covered: unadjustedP(own, rule, beta.get(variable) ?? 0) > significance,
  }));
  const found = tested.filter(({ pValue }) => pValue <= significance);
  const inactive = found.filter(({ variable }) => !beta.has(variable));
  const sets = await findStandIns(screener, jobs, inactive, rule);
  const power = (among: Map<number, number>) =>
    found.filter(({ variable }) => among.has(variable) && beta.has(variable)).length / among.size;
  const biasOf = ({ variable, estimate }: CoefficientTest) =>
    Math.abs(estimate - (beta.get(variable) ?? 0)) * matrix.scales[variable];
  const bounded = tested.filter((each) => each.bounded);
  return {
    familywiseError: Number(inactive.length > 0),
    setError: Number(sets.some(({ standIns }) => !standIns.some((variable) => beta.has(variable)))),
    containment: jobs.filter(({ selected }) => [...beta.keys()].every((j) => selected.includes(j))).length / splits,
    bias: means.reduce((sum, split) => sum + Math.max(0, ...split.map(biasOf)), 0) / splits,
    jointCoverage: Number(tested.every(({ jointlyCovered }) => jointlyCovered)),
    bounded: bounded.length,
    covered: bounded.filter(({ covered }) => covered).length,
    largePower: power(large),
    smallPower: power(small),
  };
}
