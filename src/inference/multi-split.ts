import { type Design, type DesignInput, designWarnings, matrixOf, toDesign } from '../data/design.ts';
import { InputError, listSome, OptionError } from '../data/errors.ts';
import { isList, readVector } from '../data/input.ts';
import { flag, list, numberWhere, oneOf, parseOptions, positive, seedOption, v, wholeNumber } from '../data/options.ts';
import type { Family } from '../engine/backend.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { NO_MATRIX, runTask } from '../engine/threads/pool.ts';
import { checkFamily, familyOption } from '../estimators/families.ts';
import { constantResponseWarnings, covariatesOption, readCovariates } from '../estimators/fit-options.ts';
import type { Screener } from '../estimators/screeners.ts';
import { falseDiscoveryFromFamilywise, type PValues } from './adjust.ts';
import { AGGREGATIONS, type Aggregation } from './aggregate.ts';
import { type Combined, combineSeconds, combineTask } from './combine.ts';
import {
  CANDIDATES,
  type Candidate,
  conclude,
  type Finding,
  type Interval,
  nameOf,
  significanceOption,
  UNBOUNDED,
} from './findings.ts';
import type { CoefficientTest, RefitJob } from './refit.ts';
import { SELECTORS, type Selector, selectorCost } from './selectors.ts';
import {
  drawSplit,
  type ExplicitSplit,
  explicitSplit,
  LEAST_IN_CLASS,
  LEAST_ROWS,
  readSplit,
  type Split,
} from './splits.ts';
import { findStandIns, type Sensitivity, STAND_IN_SPLITS } from './stand-ins.ts';
import { runTrials, testsByVariable } from './trials.ts';

export interface MultiSplitOptions extends CommonOptions {
  /** With `binomial`, splits are stratified, and tests are those of Firth's logistic regression. Default: `gaussian`. */
  family?: Family;
  /** How many random splits, or the splits themselves. Default: 100. */
  splits?: number | readonly ExplicitSplit[];
  /** The share of the rows to select on. Default: 0.5. */
  fraction?: number;
  /** Default: `cv`, the cross-validated lasso. Any screening method will do too. */
  selector?: Selector;
  /** How many variables a screening method keeps. Default: a quarter of the test rows. */
  keep?: number;
  /** With the `lasso` selector, a fixed λ instead of `keep`. */
  lambda?: number;
  /** Columns that are in every model. They are not tested. */
  covariates?: readonly number[];
  /** The familywise error rate, and the false discovery rate, to control. Default: 0.05. */
  significance?: number;
  /** Default: `quantile`, as in hdi. */
  aggregation?: Aggregation;
  /** Whether to look for stand-ins beyond identical columns. Default: true. */
  standIns?: boolean;
  /** Default: a new one, which the result reports. */
  seed?: number;
}

/** What splitting adds to a candidate. */
export interface SplitEvidence {
  /** The share of the splits that selected it. */
  frequency: number;
  /** A 95% range for the p-value that ever more splits would give. Null with fewer than 20 splits. */
  monteCarlo: { lower: number; upper: number } | null;
}

export interface MultiSplitResult extends CommonResult {
  /** The result in sentences. */
  conclusion: string[];
  /** The significant variables, strongest first. */
  findings: (Finding & SplitEvidence & { sensitivity: Sensitivity | null })[];
  /** The best of the rest. */
  candidates: (Candidate & SplitEvidence)[];
  /** The variables whose Monte Carlo range spans the level: more splits could change their verdict. */
  undecided: number[];
  /** Adjusted for the familywise error. This and the next six have an entry for each variable; covariates' are null. */
  pValues: PValues;
  /** Adjusted for the false discovery rate. */
  qValues: PValues;
  monteCarlo: SplitEvidence['monteCarlo'][];
  frequencies: number[];
  /** The median over the splits that tested a variable. */
  estimates: (number | null)[];
  /** Adjusted as `pValues` are, so they exclude 0 exactly when those are significant. */
  intervals: Interval[];
  /** For one variable chosen beforehand, as hdi's are. They may exclude 0 for a variable that is not significant. */
  unadjustedIntervals: Interval[];
  /** The variables whose `qValues` are significant, ascending. */
  fdrSelected: number[];
  /** Each split's variables, and the tests of those that its test rows can tell apart. */
  splits: { selected: number[]; tests: CoefficientTest[] }[];
  family: Family;
  significance: number;
  seed: number;
  kkt: number;
}

export const MOST_SPLITS = 100_000;
const LEAST_SPLITS_FOR_RANGE = 20;
/** Splits in one batch. More would only hold more paths in memory. */
const SPLITS_AT_ONCE = 500;

export const selectorOptions = { keep: v.optional(wholeNumber(1)), lambda: v.optional(positive), seed: seedOption };

const schema = v.strictObject({
  ...commonOptions,
  ...selectorOptions,
  family: familyOption,
  selector: v.optional(oneOf(SELECTORS), 'cv'),
  splits: v.optional(
    v.lazy((value) => (isList(value) ? list(explicitSplit) : wholeNumber(1, MOST_SPLITS))),
    100,
  ),
  fraction: v.optional(
    numberWhere('a number between 0 and 1', (value) => value > 0 && value < 1),
    0.5,
  ),
  covariates: covariatesOption,
  significance: significanceOption,
  aggregation: v.optional(oneOf(AGGREGATIONS), 'quantile'),
  standIns: v.optional(flag, true),
});

type Plan = v.InferOutput<typeof schema>;

export function checkSelector({ selector, keep, lambda }: Pick<Plan, 'selector' | 'keep' | 'lambda'>): void {
  if (keep !== undefined && (selector === 'cv' || lambda !== undefined))
    throw new OptionError('keep needs a screening method as the selector, and no lambda');
  if (lambda !== undefined && selector !== 'lasso') throw new OptionError('lambda needs the lasso selector');
}

/** Drawn splits are made when their batch is due. */
function planSplits({ splits, fraction, seed, family }: Plan, y: Float64Array, covariates: number) {
  const n = y.length;
  checkFamily(family, y, undefined, Math.ceil(LEAST_IN_CLASS / 2 / Math.min(fraction, 1 - fraction)));
  const size = Math.floor(fraction * n);
  const given = Array.isArray(splits) ? splits.map((split, index) => readSplit(index, split, n)) : null;
  const least = LEAST_ROWS + covariates;
  if (!given && Math.min(size, n - size) < least) {
    throw new InputError(
      `Splitting needs ${least} samples on each side, but ${n} are split into ${size} and ${n - size}`,
    );
  }
  return {
    size,
    count: given?.length ?? (splits as number),
    splitAt: (index: number): Split =>
      given?.[index] ?? drawSplit(index, size, n, seed, family === 'binomial' ? y : undefined),
  };
}

/**
 * P-values by multi sample splitting (Meinshausen, Meier and Bühlmann 2009): select on one half of the
 * samples, test on the other, and aggregate over many such splits. One split gives the method of
 * Wasserman and Roeder (2009).
 */
export async function multiSplit(
  x: DesignInput,
  y: ArrayLike<number>,
  options: MultiSplitOptions = {},
): Promise<MultiSplitResult> {
  const plan = parseOptions(schema, options);
  checkSelector(plan);
  const design = toDesign(x);
  const response = readVector('y', y, design.n, 'row of x');
  const covariates = readCovariates(design, plan.covariates);
  const { size, count, splitAt } = planSplits(plan, response, covariates.length);
  const { fits, seconds } = selectorCost(plan, size, design.p);
  const session = await Session.open(plan, { replicates: count * fits, seconds: count * seconds, hostShare: 0.1 });
  session.warn(...designWarnings(design), ...constantResponseWarnings({ y: response }, true));
  const { family, tolerance, significance, seed } = plan;
  const screener = { matrix: matrixOf(design), session, tolerance, family, covariates };

  const jobs: RefitJob[] = [];
  const tests: CoefficientTest[][] = [];
  let kkt = 0;
  for (let first = 0; first < count; first += SPLITS_AT_ONCE) {
    const length = Math.min(SPLITS_AT_ONCE, count - first);
    const trials = Array.from({ length }, (_, k) => ({ y: response, split: splitAt(first + k) }));
    const batch = await runTrials(screener, plan, trials);
    jobs.push(...batch.jobs);
    tests.push(...batch.tests);
    kkt = Math.max(kkt, batch.kkt);
  }
  const summary = await summarise(design, screener, plan, jobs, tests);
  const splits = jobs.map(({ selected }, k) => ({ selected, tests: tests[k] }));
  const warnings = splitWarnings(design, splits, summary.undecided);
  return { ...summary, splits, family, significance, seed, kkt, ...session.outcome(kkt, warnings) };
}

async function summarise(design: Design, screener: Screener, plan: Plan, jobs: RefitJob[], tests: CoefficientTest[][]) {
  const { significance, aggregation } = plan;
  const splits = jobs.length;
  const byVariable = testsByVariable(tests);
  const results = await runTask(
    combineTask,
    NO_MATRIX,
    { splits, significance, aggregation },
    [...byVariable.values()],
    combineSeconds,
    screener.session.quiet,
  );
  const combined = new Map([...byVariable.keys()].map((variable, k) => [variable, results[k]]));
  function forEachVariable<Value>(pick: (each: Combined) => Value, untested: Value): Value[] {
    const values = new Array<Value>(design.p).fill(untested);
    for (const [variable, each] of combined) values[variable] = pick(each);
    return values;
  }
  const pValues = forEachVariable<number | null>((each) => each.pValue, 1);
  const ranged = splits >= LEAST_SPLITS_FOR_RANGE;
  const monteCarlo = forEachVariable(
    (each) => (ranged ? each.monteCarlo : null),
    ranged ? { lower: 1, upper: 1 } : null,
  );
  for (const column of screener.covariates) pValues[column] = monteCarlo[column] = null;
  const counts = new Float64Array(design.p);
  for (const { selected } of jobs) for (const variable of selected) counts[variable]++;
  const frequencies = Array.from(counts, (count) => count / splits);

  const ranked = [...combined]
    .map(([variable, { pValue, estimate, interval }]) => {
      return {
        variable,
        pValue,
        estimate,
        interval,
        frequency: frequencies[variable],
        monteCarlo: monteCarlo[variable],
      };
    })
    .sort((a, b) => a.pValue - b.pValue || b.frequency - a.frequency || a.variable - b.variable);
  const significant = ranked.filter(({ pValue }) => pValue <= significance);
  const rivals = await findStandIns(screener, plan.standIns ? jobs.slice(0, STAND_IN_SPLITS) : [], significant, plan);
  const findings = significant.map((each, k) => ({ ...each, ...rivals[k] }));
  const candidates = ranked.slice(findings.length, findings.length + CANDIDATES);
  const qValues = falseDiscoveryFromFamilywise(pValues);
  return {
    conclusion: conclude(design, findings, candidates, significance),
    findings,
    candidates,
    undecided: ranked
      .filter(({ monteCarlo }) => monteCarlo && monteCarlo.lower <= significance && significance < monteCarlo.upper)
      .map(({ variable }) => variable),
    pValues,
    qValues,
    monteCarlo,
    frequencies,
    estimates: forEachVariable<number | null>((each) => each.estimate, null),
    intervals: forEachVariable((each) => each.interval, UNBOUNDED),
    unadjustedIntervals: forEachVariable((each) => each.unadjustedInterval, UNBOUNDED),
    fdrSelected: [...qValues.keys()].filter((j) => (qValues[j] ?? 1) <= significance),
  };
}

function splitWarnings(design: Design, splits: MultiSplitResult['splits'], undecided: number[]): string[] {
  const { length } = splits;
  const collinear = splits.filter(({ selected, tests }) => tests.length < selected.length).length;
  const names = listSome(undecided.map((variable) => nameOf(design, variable)));
  return [
    length < LEAST_SPLITS_FOR_RANGE &&
      `With fewer than ${LEAST_SPLITS_FOR_RANGE} splits, p-values depend heavily on the seed`,
    undecided.length > 0 &&
      `More splits could change the verdict on ${names}; try ${Math.min(10 * length, MOST_SPLITS)}`,
    collinear > 0 &&
      `In ${collinear} of the splits some variables were collinear on the test rows, and count as p = 1 there`,
  ].filter((warning) => warning !== false);
}
