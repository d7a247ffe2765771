import { type DesignInput, identicalSetsAmong, toDesign } from '../data/design.ts';
import { InputError, OptionError } from '../data/errors.ts';
import { indices } from '../data/indices.ts';
import { isList, readVector } from '../data/input.ts';
import { type Label, oneOf, parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { type CommonOptions, type CommonResult, hostOnlyOutcome } from '../engine/session.ts';
import { constantResponseWarnings, type FitOptions, fitOptions, readModel } from '../estimators/fit-options.ts';
import { type GroupOptions, groupsAmong, optionalGroups, readGroups } from '../estimators/groups.ts';
import { coefficientsOf, openFitting, type Variables } from '../estimators/paths.ts';
import type { LinearModel } from '../estimators/predict.ts';
import {
  type Candidates,
  CRITERIA,
  type Criterion,
  type CriterionCurves,
  criterionCurves,
  indexOfLeast,
} from './criteria.ts';
import { bootstrapExcess, lassoCandidates } from './lasso-candidates.ts';
import { estimateSigma, NOISE_FOLDS } from './noise-level.ts';
import { groupEnergies, nullExcess, thresholdPath, trimmedSigma } from './signal-plus-noise.ts';

export interface SelectionOptions
  extends CommonOptions,
    Pick<FitOptions, 'penaltyFactors' | 'standardize' | 'intercept'>,
    Partial<GroupOptions> {
  /** Default: `mirror`, which is Cp corrected for the selection that came before it. */
  criterion?: Criterion;
  /** The standard deviation of the noise. Default: an estimate. */
  sigma?: number;
  /** Bootstrap draws for the mirror correction on a general design. Default: 30. */
  draws?: number;
}

/** The chosen model, fitted by least squares. */
export interface SelectionResult extends LinearModel, Variables, CommonResult {
  criterion: Criterion;
  /** Its variables, ascending. */
  selected: number[];
  /** Its groups; null without groups. */
  selectedGroups: Label[] | null;
  /** The sets of identical columns that have a selected member. */
  identical: number[][];
  sigma: number;
  sigmaEstimated: boolean;
  /** Every candidate's λ, its number of coefficients and its criteria. */
  curves: CriterionCurves & { lambdas: number[]; sizes: number[] };
  /** The chosen model's place in `curves`. */
  index: number;
  /** Null if nothing was random. */
  seed: number | null;
  kkt: number;
}

const { weights, lambdas, lambdaCount, lambdaMinRatio, refit, family, ...modelOptions } = fitOptions;
const schema = v.strictObject({
  ...modelOptions,
  ...optionalGroups,
  criterion: v.optional(oneOf(CRITERIA), 'mirror'),
  sigma: v.optional(positive),
  draws: v.optional(wholeNumber(1, 10_000), 30),
});

type Plan = v.InferOutput<typeof schema>;

const LEAST_SAMPLES = 4;

/**
 * Chooses among least-squares fits on the supports of a lasso or group-lasso path, up to n/2
 * coefficients. With `x` null, y is signal plus noise, and its largest values or groups are kept.
 */
export async function selectModel(
  x: DesignInput | null,
  y: ArrayLike<number>,
  options: SelectionOptions = {},
): Promise<SelectionResult> {
  const plan = parseOptions(schema, options);
  if (isList(y) && y.length < LEAST_SAMPLES)
    throw new InputError(`y needs at least ${LEAST_SAMPLES} values to choose a model, but has ${y.length}`);
  return x === null ? selectInSignal(readVector('y', y, y?.length, 'coefficient'), plan) : selectOnDesign(x, y, plan);
}

function choose(candidates: Candidates, sizes: number[], sigma: number, plan: Plan) {
  const curves = { lambdas: Array.from(candidates.lambdas), sizes, ...criterionCurves(candidates, sigma) };
  const { criterion } = plan;
  const index = indexOfLeast(curves[criterion] as number[]);
  return { criterion, index, lambda: curves.lambdas[index], sigma, sigmaEstimated: plan.sigma === undefined, curves };
}

async function selectOnDesign(x: DesignInput, response: ArrayLike<number>, plan: Plan): Promise<SelectionResult> {
  const design = toDesign(x);
  const { n, p, names } = design;
  const y = readVector('y', response, n, 'row of x');
  const model = readModel(design, { ...plan, refit: false, family: 'gaussian' });
  const { grouping, shared } = model;
  const { seed } = plan;
  const draws = plan.criterion === 'mirror' ? plan.draws : 0;
  const count = 2 + draws + (plan.sigma ? 0 : Math.min(NOISE_FOLDS, n));
  const fitting = await openFitting(design, model, plan, { alphas: [1], count, finished: 2 + draws });

  const path = await lassoCandidates(fitting, y);
  const noise = plan.sigma ? { sigma: plan.sigma, kkt: 0 } : await estimateSigma(fitting, y, path, seed);
  const correction = draws > 0 ? await bootstrapExcess(fitting, path, { sigma: noise.sigma, draws, seed }) : null;

  // The extended BIC counts the ways to choose the penalised groups, or variables, of a model.
  const penalties = grouping?.groups.weights ?? shared.penaltyFactors;
  const penalisedAmong = (units: number[]) => new Set(units.filter((unit) => penalties?.[unit] !== 0)).size;
  const candidates = {
    n,
    lambdas: path.lambdas,
    dfs: path.refits.map(path.dfOf),
    residualSquares: path.refits.map(path.squaresOf),
    chosen: path.shrunken.map((fit) => penalisedAmong(Array.from(fit.indices, (j) => grouping?.groupOf[j] ?? j))),
    available: penalties?.filter((penalty) => penalty !== 0).length ?? p,
    excess: correction?.excess ?? null,
  };
  const choice = choose(
    candidates,
    path.refits.map((fit) => fit.df),
    noise.sigma,
    plan,
  );
  const refit = path.refits[choice.index];
  const selected = Array.from(path.shrunken[choice.index].indices);
  const kkt = Math.max(path.kkt, noise.kkt, correction?.kkt ?? 0);
  return {
    ...choice,
    selected,
    selectedGroups: grouping ? groupsAmong(grouping, selected) : null,
    identical: identicalSetsAmong(design, [selected]),
    intercept: refit.intercept,
    coefficients: coefficientsOf(refit),
    p,
    names,
    seed: count > 2 ? seed : null,
    kkt,
    ...fitting.session.outcome(kkt, constantResponseWarnings({ y }, plan.intercept)),
  };
}

async function selectInSignal(y: Float64Array, plan: Plan): Promise<SelectionResult> {
  const n = y.length;
  const grouping = readGroups(plan, n);
  if (plan.penaltyFactors || grouping?.groups.weights.some((weight) => !Number.isNaN(weight))) {
    throw new OptionError('Without x there are no penaltyFactors, groupWeights or unpenalised groups');
  }
  const outcome = await hostOnlyOutcome(plan);
  const groups = grouping?.groups ?? { positions: indices(n), starts: indices(n + 1) };
  const sigma = plan.sigma ?? trimmedSigma(y);
  const path = thresholdPath(groupEnergies(y, groups), groups);
  const sizes = Array.from(path.sizes.filter((size) => size <= n / 2));
  const lambdas = path.lambdas.subarray(0, sizes.length);
  const excess = plan.criterion === 'mirror' ? lambdas.map(nullExcess(groups, sigma)) : null;
  const candidates = {
    n,
    lambdas,
    dfs: sizes,
    residualSquares: path.residualSquares,
    chosen: indices(sizes.length),
    available: path.order.length,
    excess,
  };
  const choice = choose(candidates, sizes, sigma, plan);
  const kept = Array.from(path.order.subarray(0, choice.index));
  const selected = kept
    .flatMap((g) => Array.from(groups.positions.subarray(groups.starts[g], groups.starts[g + 1])))
    .sort((a, b) => a - b);
  return {
    ...choice,
    selected,
    selectedGroups: grouping ? groupsAmong(grouping, selected) : null,
    identical: [],
    intercept: 0,
    coefficients: { indices: selected, values: selected.map((j) => y[j]) },
    p: n,
    names: null,
    seed: null,
    kkt: 0,
    ...outcome,
  };
}
