import { type Design, type DesignInput, designWarnings, matrixOf, toDesign } from '../data/design.ts';
import { InputError, listSome, OptionError } from '../data/errors.ts';
import { cut, indices } from '../data/indices.ts';
import { isList, readVector } from '../data/input.ts';
import { flag, list, numberWhere, oneOf, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import type { Family } from '../engine/backend.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { checkFamily, familyOption } from '../estimators/families.ts';
import { constantResponseWarnings, covariatesOption, readCovariates } from '../estimators/fit-options.ts';
import { AGGREGATIONS, type Aggregation } from './aggregate.ts';
import { nameOf, significanceOption } from './findings.ts';
import type { RefitJob } from './refit.ts';
import { SELECTORS, type Selector, selectorCost } from './selectors.ts';
import { LEAST_SPLITS_FOR_RANGE, type SplitOutcome, type SplitSummary, summariseSplits } from './split-summary.ts';
import {
  drawSplit,
  type ExplicitSplit,
  explicitSplit,
  LEAST_IN_CLASS,
  LEAST_ROWS,
  readSplit,
  type Split,
} from './splits.ts';
import { STAND_IN_SPLITS } from './stand-ins.ts';
import { runTrials } from './trials.ts';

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
}

export interface MultiSplitResult extends SplitSummary, CommonResult {
  /** Each split's variables, and the tests of those that its test rows can tell apart. */
  splits: SplitOutcome[];
  family: Family;
  significance: number;
  seed: number;
  kkt: number;
}

export const MOST_SPLITS = 100_000;
/** A batch has at most this many splits times samples. More would only hold more paths in memory. */
const ROWS_AT_ONCE = 50_000;

export const selectorOptions = { keep: v.optional(wholeNumber(1)), lambda: v.optional(positive) };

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
  const splits: SplitOutcome[] = [];
  let kkt = 0;
  for (const part of cut(indices(count), Math.ceil(ROWS_AT_ONCE / design.n))) {
    const batch = await runTrials(
      screener,
      plan,
      Array.from(part, (index) => ({ y: response, split: splitAt(index) })),
    );
    if (plan.standIns) jobs.push(...batch.jobs.slice(0, STAND_IN_SPLITS - jobs.length));
    splits.push(...batch.jobs.map(({ selected }, k) => ({ selected, tests: batch.tests[k] })));
    kkt = Math.max(kkt, batch.kkt);
  }
  const summary = await summariseSplits(design, screener, plan, splits, jobs);
  const warnings = splitWarnings(design, splits, summary.undecided);
  return { ...summary, splits, family, significance, seed, kkt, ...session.outcome(kkt, warnings) };
}

function splitWarnings(design: Design, splits: SplitOutcome[], undecided: number[]): string[] {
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
