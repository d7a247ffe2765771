import { type DesignInput, matrixOf, toDesign } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { isList, readVector } from '../data/input.ts';
import { type Label, label, list, parseOptions, seedOption, v, wholeNumber } from '../data/options.ts';
import { penaltyLevels, worstKkt } from '../engine/problem.ts';
import type { CommonResult } from '../engine/session.ts';
import { alphaOption, type FitOptions, fitOptions, readModel } from '../estimators/fit-options.ts';
import { type GroupOptions, optionalGroups } from '../estimators/groups.ts';
import {
  type Fitting,
  largestLambda,
  openFitting,
  type PathResult,
  pathResult,
  solveFits,
} from '../estimators/paths.ts';
import { indexOfLeast } from './criteria.ts';
import { drawFolds, type Fold, foldsOf } from './folds.ts';

export interface CrossValidationOptions extends FitOptions, Partial<GroupOptions> {
  /** The elastic net's α, or several to choose among. Default: 1, the lasso. */
  alpha?: number | ArrayLike<number>;
  /** The number of folds, or each sample's fold as any labels. Default: 10, or n if that is less. */
  folds?: number | ArrayLike<Label>;
  /** How many times to draw the folds and average. Default: 1. */
  repeats?: number;
  /** Default: a new one, which the result reports. */
  seed?: number;
}

/** The held-out loss along the path at one α. */
export interface LossCurve {
  alpha: number;
  lambdas: number[];
  /** The mean squared error of prediction. */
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
  alpha: v.optional(
    v.lazy((value) => (isList(value) ? list(alphaOption) : alphaOption)),
    1,
  ),
  folds: v.optional(v.lazy((value) => (isList(value) ? list(label) : wholeNumber(2)))),
  repeats: v.optional(wholeNumber(1, 10_000), 1),
  seed: seedOption,
});

/**
 * Chooses λ, and α, by K-fold cross-validation. Each fold is standardised on its own rows and solved
 * on the full data's grid.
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
  const model = readModel(design, parsed);
  const alphas = [...new Set([parsed.alpha].flat())];
  if (model.grouping && alphas.some((alpha) => alpha !== 1)) throw new OptionError('With groups, alpha must be 1');
  const weights = model.shared.weights ?? new Float64Array(n).fill(1 / n);
  const labels = foldLabels(parsed, weights);
  const repeats = labels.map((each) => foldsOf(each, weights));

  const count = 1 + repeats.flat().length;
  const fitting = await openFitting(design, model, parsed, { alphas, count, finished: parsed.refit ? count : 1 });
  const whole = alphas.map((alpha) => ({ ...model.shared, y: response, alpha }));
  const solving = solveFits(fitting, whole);
  // Wide paths seldom end early, so their folds need not wait to learn the grid's length.
  const grids =
    n < design.p
      ? defaultGrids(fitting, response, alphas)
      : solving.then((all) => all.map(({ fits }) => Float64Array.from(fits, (fit) => fit.lambda)));
  const [paths, held] = await Promise.all([
    solving,
    grids.then((each) => heldOutLosses(fitting, response, alphas, each, repeats)),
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
    fit,
    byAlpha,
    folds: labels,
    seed,
    kkt,
    backend,
    warnings: [...new Set([...fit.warnings, ...warnings])],
  };
}

function foldLabels({ folds, repeats, seed }: v.InferOutput<typeof schema>, weights: Float64Array): Label[][] {
  const n = weights.length;
  if (Array.isArray(folds)) {
    if (folds.length !== n)
      throw new OptionError(`folds has ${folds.length} labels, but needs ${n}, one for each row of x`);
    if (repeats > 1)
      throw new OptionError('repeats needs a number of folds, since given folds would only repeat themselves');
    return [folds];
  }
  const samples = weights.filter((weight) => weight > 0).length;
  const count = folds ?? Math.min(10, samples);
  if (count > samples)
    throw new OptionError(`folds must be at most ${samples}, the number of samples, but is ${count}`);
  if (count * repeats * n > MOST_FOLD_ROWS)
    throw new OptionError(`folds times repeats times samples must be at most ${MOST_FOLD_ROWS}`);
  return Array.from({ length: repeats }, (_, repeat) => drawFolds(weights, count, seed, repeat));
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
) {
  const { design, model, session } = fitting;
  const folds = repeats.flat();
  const replicates = alphas.flatMap((alpha, a) =>
    folds.map(({ training, heldOut }) => ({
      ...model.shared,
      y,
      alpha,
      lambdas: grids[a],
      weights: training,
      heldOut,
    })),
  );
  const paths = await session.solvePaths(matrixOf(design), { ...model.settings, replicates, summary: 'losses' });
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
