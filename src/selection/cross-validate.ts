import { type DesignInput, toDesign } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { isList, readVector } from '../data/input.ts';
import { type Label, label, list, oneOf, parseOptions, v, wholeNumber } from '../data/options.ts';
import type { ClassMeasure } from '../engine/backend.ts';
import { penaltyLevels, worstKkt } from '../engine/problem.ts';
import type { CommonResult } from '../engine/session.ts';
import { checkFamily, smallerClass } from '../estimators/families.ts';
import { alphaOption, type FitOptions, fitOptions, gammaOption, readModel } from '../estimators/fit-options.ts';
import { type GroupOptions, optionalGroups } from '../estimators/groups.ts';
import {
  type Fitting,
  largestLambda,
  openFitting,
  type PathResult,
  pathResult,
  solveModel,
} from '../estimators/paths.ts';
import { PENALTIES, type Penalty } from '../estimators/penalties.ts';
import { indexOfLeast } from './criteria.ts';
import { drawFolds, type Fold, foldsOf } from './folds.ts';

/** The deviance of a Gaussian fit is its mean squared error. `class` is the share misclassified. */
export const MEASURES = ['deviance', 'class', 'auc'] as const;

export interface CrossValidationOptions extends FitOptions, Partial<GroupOptions> {
  /** Default: `lasso`, which with `alpha` is the elastic net. */
  penalty?: Penalty;
  /** For `scad` and `mcp`. */
  gamma?: number;
  /** The loss. `class` and `auc` need the binomial family, and the loss of `auc` is 1 − AUC. Default: `deviance`. */
  measure?: (typeof MEASURES)[number];
  /** The elastic net's α, or several to choose among. Default: 1, the lasso. */
  alpha?: number | ArrayLike<number>;
  /** The number of folds, or each sample's fold as any labels. Default: 10, or n if that is less. */
  folds?: number | ArrayLike<Label>;
  /** How many times to draw the folds and average. Default: 1. */
  repeats?: number;
}

/** The held-out loss along the path at one α. */
export interface LossCurve {
  alpha: number;
  lambdas: number[];
  meanLoss: number[];
  standardError: number[];
  /** The λ of least loss, and its index. */
  lambdaMin: number;
  indexMin: number;
  /** The largest λ whose loss is within one standard error of the least, and its index. */
  lambda1se: number;
  index1se: number;
}

/** The curve at the best α, and the path of all the data at that α. */
export interface CrossValidationResult extends LossCurve, CommonResult {
  measure: (typeof MEASURES)[number];
  fit: PathResult;
  byAlpha: LossCurve[];
  /** Each sample's fold, in each repeat. */
  folds: Label[][];
  /** Null if the folds were given. */
  seed: number | null;
  /** The largest relative optimality violation in any fit. */
  kkt: number;
}

const MOST_FOLD_ROWS = 2 ** 27;

const schema = v.strictObject({
  ...fitOptions,
  ...optionalGroups,
  penalty: v.optional(oneOf(PENALTIES), 'lasso'),
  gamma: gammaOption,
  measure: v.optional(oneOf(MEASURES), 'deviance'),
  alpha: v.optional(
    v.lazy((value) => (isList(value) ? list(alphaOption) : alphaOption)),
    1,
  ),
  folds: v.optional(v.lazy((value) => (isList(value) ? list(label) : wholeNumber(2)))),
  repeats: v.optional(wholeNumber(1, 10_000), 1),
});

/**
 * Chooses λ, and α, by K-fold cross-validation. Each fold is standardised on its own rows and solved
 * on the full data's grid. Drawn folds are stratified by class.
 */
export async function crossValidate(
  x: DesignInput,
  y: ArrayLike<number>,
  options: CrossValidationOptions = {},
): Promise<CrossValidationResult> {
  const parsed = parseOptions(schema, options);
  const design = toDesign(x);
  const { n } = design;
  const response = readVector('y', y, n, 'row of x');
  const alphas = [...new Set([parsed.alpha].flat())];
  const model = readModel(design, parsed, alphas);
  const measure = parsed.measure === 'deviance' ? undefined : parsed.measure;
  if (measure && parsed.family !== 'binomial')
    throw new OptionError(`The ${measure} measure needs the binomial family`);
  const weights = model.shared.weights ?? new Float64Array(n).fill(1 / n);
  checkFamily(parsed.family, response, weights, 3);
  const labels = foldLabels(parsed, response, weights);
  const repeats = labels.map((each) => foldsOf(each, weights));
  if (measure === 'auc' && repeats.flat().some(({ heldOut }) => smallerClass(response, heldOut) === 0)) {
    throw new OptionError('The auc measure needs both classes in every fold; use fewer folds');
  }

  const count = 1 + repeats.flat().length;
  const fitting = await openFitting(design, model, parsed, { alphas, count, finished: parsed.refit ? count : 1 });
  const whole = alphas.map((alpha) => ({ ...model.shared, y: response, alpha }));
  const solving = solveModel(fitting, whole, 'coefficients');
  // Wide paths seldom end early, so their folds need not wait to learn the grid's length.
  const grids =
    n < design.p
      ? defaultGrids(fitting, response, alphas)
      : solving.then((all) => all.map(({ fits }) => Float64Array.from(fits, (fit) => fit.lambda)));
  const [paths, held] = await Promise.all([
    solving,
    grids.then((each) => heldOutLosses(fitting, response, alphas, each, repeats, measure)),
  ]);

  const byAlpha = alphas.map((alpha, a) =>
    lossCurve(
      alpha,
      paths[a].fits.map((fit) => fit.lambda),
      repeats,
      held.losses[a],
    ),
  );
  const least = byAlpha.map(({ meanLoss, indexMin }) => meanLoss[indexMin]);
  const best = indexOfLeast(least);
  const fit = pathResult(fitting, whole[best], paths[best]);
  const kkt = worstKkt([held, ...paths]);
  const { backend, warnings } = fitting.session.outcome(kkt);
  const seed = isList(parsed.folds) ? null : parsed.seed;
  return {
    ...byAlpha[best],
    measure: parsed.measure,
    fit,
    byAlpha,
    folds: labels,
    seed,
    kkt,
    backend,
    warnings: [...new Set([...fit.warnings, ...warnings])],
  };
}

function foldLabels(plan: v.InferOutput<typeof schema>, y: Float64Array, weights: Float64Array): Label[][] {
  const { folds, repeats, seed, family, measure } = plan;
  const n = weights.length;
  if (Array.isArray(folds)) {
    if (folds.length !== n)
      throw new OptionError(`folds has ${folds.length} labels, but needs ${n}, one for each row of x`);
    if (repeats > 1)
      throw new OptionError('repeats needs a number of folds, since given folds would only repeat themselves');
    return [folds];
  }
  const samples = weights.filter((weight) => weight > 0).length;
  const count = folds ?? Math.min(10, measure === 'auc' ? smallerClass(y, weights) : samples);
  if (count > samples)
    throw new OptionError(`folds must be at most ${samples}, the number of samples, but is ${count}`);
  if (count * repeats * n > MOST_FOLD_ROWS)
    throw new OptionError(`folds times repeats times samples must be at most ${MOST_FOLD_ROWS}`);
  const classes = family === 'binomial' ? y : undefined;
  return Array.from({ length: repeats }, (_, repeat) => drawFolds(weights, count, seed, repeat, classes));
}

async function defaultGrids(fitting: Fitting, y: Float64Array, alphas: number[]): Promise<Float64Array[]> {
  const { shared, settings } = fitting.model;
  const largest = shared.lambdas ? 0 : await largestLambda(fitting, y);
  return alphas.map((alpha) => penaltyLevels({ alpha, lambdas: shared.lambdas }, settings.grid, 1, largest));
}

/** Solves every fold of every repeat at every α as one batch. `losses` is indexed by α, then fold, then λ. */
export async function heldOutLosses(
  fitting: Fitting,
  y: Float64Array,
  alphas: number[],
  grids: Float64Array[],
  repeats: Fold[][],
  measure?: ClassMeasure,
) {
  const { model } = fitting;
  const folds = repeats.flat();
  const replicates = alphas.flatMap((alpha, a) =>
    folds.map(({ training, heldOut }) => ({
      ...model.shared,
      y,
      alpha,
      lambdas: grids[a],
      weights: training,
      heldOut,
      measure,
    })),
  );
  const paths = await solveModel(fitting, replicates, 'losses');
  return {
    losses: alphas.map((_, a) => paths.slice(a * folds.length, (a + 1) * folds.length).map(({ losses }) => losses)),
    kkt: worstKkt(paths),
  };
}

/** Repeats are averaged. They use the same samples, so they do not shrink the standard error. */
export function lossCurve(alpha: number, lambdas: number[], repeats: Fold[][], losses: number[][]): LossCurve {
  const meanLoss = lambdas.map(() => 0);
  const variance = lambdas.map(() => 0);
  let first = 0;
  for (const folds of repeats) {
    for (let step = 0; step < lambdas.length; step++) {
      const average = (value: (loss: number) => number) =>
        folds.reduce((sum, { share }, k) => sum + share * value(losses[first + k][step]), 0);
      const mean = average((loss) => loss);
      meanLoss[step] += mean / repeats.length;
      variance[step] += average((loss) => (loss - mean) ** 2) / (folds.length - 1) / repeats.length;
    }
    first += folds.length;
  }
  const standardError = variance.map(Math.sqrt);
  const indexMin = indexOfLeast(meanLoss);
  const index1se = meanLoss.findIndex((loss) => loss <= meanLoss[indexMin] + standardError[indexMin]);
  return {
    alpha,
    lambdas,
    meanLoss,
    standardError,
    lambdaMin: lambdas[indexMin],
    indexMin,
    lambda1se: lambdas[index1se],
    index1se,
  };
}
