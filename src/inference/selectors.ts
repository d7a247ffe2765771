/** The first stage of sample splitting: choosing variables on one part of the rows. */
import { firstTwin } from '../data/matrix.ts';
import type { Fit, PathReplicate } from '../engine/backend.ts';
import { pathSeconds } from '../engine/cost.ts';
import { defaultGrid, rowsOf, STANDARD_SCALING, worstKkt } from '../engine/problem.ts';
import { methodSeconds, SCREENING_METHODS } from '../estimators/methods.ts';
import { covariateFactors, rankFit, type Screener, screenSamples } from '../estimators/screeners.ts';
import { lossCurve } from '../selection/cross-validate.ts';
import { drawFolds, foldsOf } from '../selection/folds.ts';
import type { Split } from './splits.ts';

/** `cv` is the lasso at the λ of cross-validation's one-standard-error rule. */
export const SELECTORS = ['cv', ...SCREENING_METHODS] as const;

export type Selector = (typeof SELECTORS)[number];

export interface SelectorPlan {
  selector: Selector;
  /** For a screening method. Default: a quarter of the test rows. */
  keep?: number;
  /** For `lasso`, instead of `keep`. */
  lambda?: number;
  seed: number;
}

/** One response under one split. */
export interface Trial {
  y: Float64Array;
  split: Split;
}

const FOLDS = 10;

/** The regressions that one trial takes, and their time on one core. */
export function selectorCost({ selector, lambda }: SelectorPlan, rows: number, p: number) {
  const fits = selector === 'cv' ? 1 + Math.min(FOLDS, rows) : 1;
  const each = selector === 'cv' ? pathSeconds(rows, p) : methodSeconds(selector, rows, p);
  return { fits, seconds: fits * each * (lambda === undefined ? 1 : 0.2) };
}

/** Each trial's variables, ascending, without the covariates. Identical columns are given as their first. */
export async function selectVariables(screener: Screener, plan: SelectorPlan, trials: Trial[]) {
  const { matrix, covariates, family } = screener;
  const { selector, lambda } = plan;
  const samples = trials.map(({ y, split }) => ({ y, weights: split.weights }));
  const keep = Math.min(matrix.p, plan.keep ?? Math.ceil(trials[0].split.testRows.length / 4));
  const penaltyFactors = covariateFactors(matrix.p, covariates);
  const lassos = samples.map((sample) => ({ ...sample, alpha: 1, family, penaltyFactors }));
  const ranked = (fits: Fit[]) => fits.map((fit) => rankFit(screener, fit, matrix.p));
  const screenings =
    selector === 'cv'
      ? ranked(await crossValidatedFits(screener, lassos, trials, plan.seed))
      : lambda === undefined
        ? await screenSamples(screener, selector, samples, keep)
        : ranked(await fitsAt(screener, lassos, lambda));

  const selections = screenings.map(({ ranking }, k) => {
    // The weakest go if the tests would have no degree of freedom left. That too is blind to the test rows.
    const most = Math.max(0, trials[k].split.testRows.length - covariates.length - 2);
    const distinct = [...new Set(ranking.map((column) => firstTwin(matrix, column)))].filter(
      (column) => !covariates.includes(column),
    );
    return distinct.slice(0, most).sort((a, b) => a - b);
  });
  return { selections, kkt: worstKkt(screenings) };
}

function settingsOf({ matrix, tolerance }: Screener, [first]: PathReplicate[]) {
  return { ...STANDARD_SCALING, tolerance, grid: defaultGrid(rowsOf(first).length, matrix.p) };
}

async function fitsAt(screener: Screener, lassos: PathReplicate[], lambda: number): Promise<Fit[]> {
  const lambdas = Float64Array.of(lambda);
  const replicates = lassos.map((lasso) => ({ ...lasso, lambdas }));
  const batch = { ...settingsOf(screener, lassos), replicates, summary: 'coefficients' as const };
  return (await screener.session.solvePaths(screener.matrix, batch)).map(({ fits }) => fits[0]);
}

/** All the trials' paths are one batch, and then all their folds another. */
async function crossValidatedFits(screener: Screener, lassos: PathReplicate[], trials: Trial[], seed: number) {
  const { matrix, session } = screener;
  const settings = settingsOf(screener, lassos);
  const paths = await session.solvePaths(matrix, { ...settings, replicates: lassos, summary: 'coefficients' });
  const grids = paths.map(({ fits }) => fits.map((fit) => fit.lambda));
  const folds = trials.map(({ y, split: { weights, folds, index } }, k) => {
    const classes = screener.family === 'binomial' ? y : undefined;
    return foldsOf(
      folds ?? drawFolds(weights, Math.min(FOLDS, rowsOf(lassos[k]).length), seed, index, classes),
      weights,
    );
  });
  const replicates = lassos.flatMap((lasso, k) => {
    const lambdas = Float64Array.from(grids[k]);
    return folds[k].map(({ training, heldOut }) => ({ ...lasso, lambdas, weights: training, heldOut }));
  });
  const held = await session.solvePaths(matrix, { ...settings, replicates, summary: 'losses' });
  let next = 0;
  return paths.map((path, k): Fit => {
    const own = folds[k].map(() => held[next++]);
    const losses = own.map((fold) => fold.losses);
    return { ...path.fits[lossCurve(1, grids[k], [folds[k]], losses).index1se], kkt: worstKkt([path, ...own]) };
  });
}
