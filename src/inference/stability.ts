import { type Design, type DesignInput, designWarnings, matrixOf, toDesign } from '../data/design.ts';
import { InputError, OptionError } from '../data/errors.ts';
import { cut, indices } from '../data/indices.ts';
import { readVector } from '../data/input.ts';
import { twinsOf } from '../data/matrix.ts';
import { numberWhere, oneOf, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import type { Family } from '../engine/backend.ts';
import { replicateSeconds } from '../engine/cost.ts';
import { defaultGrid, STANDARD_SCALING, worstKkt } from '../engine/problem.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { checkFamily, familyOption } from '../estimators/families.ts';
import { constantResponseWarnings, covariatesOption, readCovariates } from '../estimators/fit-options.ts';
import { covariateFactors } from '../estimators/screeners.ts';
import { largestByMagnitude } from '../linalg/top-k.ts';
import { CANDIDATES, describeSet, nameOf } from './findings.ts';
import { complementOf, drawSplit, LEAST_IN_CLASS, LEAST_ROWS } from './splits.ts';
import { ASSUMPTIONS, type BoundSetting, largestQ, type StabilityBound, solveBound } from './stability-bounds.ts';

/** Give at most two of `q`, `cutoff` and `expectedFalse`. Defaults fill up to two: `expectedFalse` 1, then `q` 20. */
export interface StabilityOptions extends CommonOptions, Partial<StabilityBound> {
  /** Complementary pairs of half-samples. Default: 50. */
  pairs?: number;
  /** Default: `unimodal`. */
  assumption?: BoundSetting['assumption'];
  /** Default: `gaussian`. */
  family?: Family;
  /** Columns that are in every model. They count toward nothing. */
  covariates?: readonly number[];
}

export interface StableVariable {
  variable: number;
  /** The share of the subsamples that selected it. */
  frequency: number;
  /** The columns that are identical to it. */
  standIns: number[];
}

export interface StabilityResult extends StabilityBound, CommonResult {
  /** The result in sentences. */
  conclusion: string[];
  /** The variables that reach the cutoff, most frequent first. */
  findings: StableVariable[];
  /** The best of the rest. */
  candidates: StableVariable[];
  /** The findings' variables, ascending. */
  selected: number[];
  /** One for each variable. */
  frequencies: number[];
  /** The mean number of variables that a subsample selected. */
  meanSize: number;
  pairs: number;
  assumption: BoundSetting['assumption'];
  family: Family;
  seed: number;
  kkt: number;
}

const USUAL_Q = 20;
/** Near the number of rows a lasso's choice is mostly noise, and a logistic one stops sooner still. */
const SHARE_OF_ROWS = { gaussian: 0.6, binomial: 0.4 };
/** A default q must not push the cutoff above this. */
const HIGHEST_USUAL_CUTOFF = 0.9;
const PAIRS_AT_ONCE = 1000;

const schema = v.strictObject({
  ...commonOptions,
  q: v.optional(wholeNumber(1)),
  cutoff: v.optional(numberWhere('a number above 0.5 and at most 1', (value) => value > 0.5 && value <= 1)),
  expectedFalse: v.optional(positive),
  pairs: v.optional(wholeNumber(2, 50_000), 50),
  assumption: v.optional(oneOf(ASSUMPTIONS), 'unimodal'),
  family: familyOption,
  covariates: covariatesOption,
});

type Plan = v.InferOutput<typeof schema>;

/** `rows` is what a subsample has left after the covariates. */
function readBound(plan: Plan, rows: number, p: number): StabilityBound {
  const { cutoff, expectedFalse, pairs, assumption } = plan;
  if (plan.q && cutoff && expectedFalse) throw new OptionError('Give at most two of q, cutoff and expectedFalse');
  const setting = { p, pairs, assumption };
  const allowed = largestQ(setting, HIGHEST_USUAL_CUTOFF, expectedFalse ?? 1);
  const usual = Math.max(1, Math.min(USUAL_Q, allowed, Math.floor(SHARE_OF_ROWS[plan.family] * rows)));
  const bound = solveBound(setting, { cutoff, expectedFalse, q: plan.q ?? (cutoff ? undefined : usual) });
  const most = Math.min(rows - 1, p);
  if (bound.q > most) {
    const origin = plan.q ? '' : ', as cutoff and expectedFalse imply';
    throw new OptionError(
      `q is ${bound.q}${origin}, but a lasso on half of these samples selects at most ${most}; try q = ${usual}`,
    );
  }
  return bound;
}

/** Stability selection with complementary pairs: keeps the variables that the lasso selects in most half-samples. */
export async function stabilitySelection(
  x: DesignInput,
  y: ArrayLike<number>,
  options: StabilityOptions = {},
): Promise<StabilityResult> {
  const plan = parseOptions(schema, options);
  const { pairs, assumption, family, seed, tolerance } = plan;
  const design = toDesign(x);
  const matrix = matrixOf(design);
  const { n, p } = design;
  const response = readVector('y', y, n, 'row of x');
  checkFamily(family, response, undefined, LEAST_IN_CLASS);
  const covariates = readCovariates(design, plan.covariates);
  const rows = n >> 1;
  const least = LEAST_ROWS + covariates.length;
  if (rows < least) throw new InputError(`Stability selection needs ${2 * least} samples, but has ${n}`);
  const bound = readBound(plan, rows - covariates.length, p - covariates.length);

  const maxSize = bound.q + covariates.length;
  const model = { y: response, alpha: 1, family, maxSize, penaltyFactors: covariateFactors(p, covariates) };
  const seconds = pairs * replicateSeconds(rows, p, model);
  const session = await Session.open(plan, { replicates: 2 * pairs, seconds, hostShare: 0.5 });
  const counts = new Float64Array(p);
  let kkt = 0;
  for (const part of cut(indices(pairs), PAIRS_AT_ONCE)) {
    const replicates = Array.from(part).flatMap((pair) => {
      const half = drawSplit(pair, rows, n, seed, family === 'binomial' ? response : undefined);
      return [half, complementOf(half, n, seed)].map(({ weights }) => ({ ...model, weights }));
    });
    const batch = { ...STANDARD_SCALING, replicates, grid: defaultGrid(rows, p), tolerance };
    const paths = await session.solvePaths(matrix, { ...batch, summary: 'coefficients' });
    for (const { fits } of paths)
      for (const j of fits.findLast((fit) => fit.indices.length <= maxSize)?.indices ?? []) counts[j]++;
    kkt = Math.max(kkt, worstKkt(paths));
  }
  for (const column of covariates) counts[column] = 0;

  const frequencies = Array.from(counts, (count) => count / (2 * pairs));
  const selected = [...frequencies.keys()].filter((j) => frequencies[j] >= bound.cutoff - 1e-12);
  const ranked = largestByMagnitude(frequencies, selected.length + CANDIDATES)
    .filter((variable) => frequencies[variable] > 0)
    .map((variable) => ({ variable, frequency: frequencies[variable], standIns: twinsOf(matrix, variable) }));
  const [findings, candidates] = [ranked.slice(0, selected.length), ranked.slice(selected.length)];
  const meanSize = frequencies.reduce((sum, frequency) => sum + frequency);
  session.warn(...designWarnings(design), ...constantResponseWarnings({ y: response }, true));
  if (meanSize < 0.75 * bound.q)
    session.warn(
      `The subsamples selected ${meanSize.toFixed(1)} variables on average, so a q below ${bound.q} would have more power`,
    );
  if (!plan.cutoff && bound.expectedFalse > (plan.expectedFalse ?? 1) * (1 + 1e-9))
    session.warn('Even a cutoff of 1 allows more false selections than were asked for; lower q');
  return {
    conclusion: conclude(design, bound, findings, candidates),
    ...{ findings, candidates, selected, frequencies, meanSize, ...bound, pairs, assumption, family, seed, kkt },
    ...session.outcome(kkt),
  };
}

function conclude(
  design: Design,
  bound: StabilityBound,
  findings: StableVariable[],
  [best]: StableVariable[],
): string[] {
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  if (findings.length > 0) {
    return [
      ...findings.map(
        (each) => `${describeSet(design, each)} is selected in ${percent(each.frequency)} of the half-samples.`,
      ),
      `At most ${Number(bound.expectedFalse.toPrecision(2))} of these are expected to be false, if unrelated variables are alike.`,
    ];
  }
  return [
    `No variable is selected in ${percent(bound.cutoff)} of the half-samples.`,
    ...(best ? [`The most frequent is ${nameOf(design, best.variable)}, at ${percent(best.frequency)}.`] : []),
    'Either no effect is strong enough, or correlated variables share the selections between them.',
  ];
}
