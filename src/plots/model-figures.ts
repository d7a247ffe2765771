/** Figures of screenings, fits, and the curves that choose among fits. */
import type { PathResult, Variables } from '../estimators/paths.ts';
import type { ScreenResult } from '../estimators/screen.ts';
import { nameOf } from '../inference/findings.ts';
import type { Criterion } from '../selection/criteria.ts';
import type { CrossValidationResult } from '../selection/cross-validate.ts';
import type { SelectionResult } from '../selection/select-model.ts';
import { type Axis, type DotFigure, type LineFigure, type Point, type Series, zip } from './figure.ts';
import { COLOURS, GREY, METHOD_STYLES, nthStyle } from './palette.ts';

export const MOST_DOTS = 25;
const NAMED_PATHS = 8;
/** A ridge path has a line for every variable. */
const MOST_PATHS = 80;

export const CRITERION_NAMES: Record<Criterion, string> = {
  mirror: 'mirror-corrected Cp',
  cp: "Mallows's Cp",
  aic: 'AIC',
  bic: 'BIC',
  ebic: 'extended BIC',
};

const LAMBDA_AXIS: Axis = { label: 'Penalty λ (log scale)', log: true, reverse: true };

export function lossName({ measure, fit }: CrossValidationResult): string {
  const deviance = fit.family === 'binomial' ? 'deviance' : 'mean squared error';
  return { deviance, class: 'misclassification rate', auc: '1 − AUC' }[measure];
}

export function scoreName({ method }: ScreenResult): string {
  return method === 'sis' ? 'Correlation with the response' : 'Coefficient, for one standard deviation';
}

/** The strongest of the kept variables. */
export function screenFigure(result: ScreenResult, design: Pick<Variables, 'names'>): DotFigure {
  const { ranking, scores, method } = result;
  const dots = ranking
    .slice(0, MOST_DOTS)
    .map((j, k) => ({ name: nameOf(design, j), value: scores[k], range: { lower: 0, upper: scores[k] } }));
  return {
    kind: 'dots',
    name: 'scores',
    title:
      dots.length < ranking.length ? `The first ${dots.length} of ${ranking.length} variables` : 'The kept variables',
    caption: 'The farther from zero, the stronger the link with the response.',
    x: { label: scoreName(result) },
    dots,
    colour: METHOD_STYLES[method].colour,
    guide: { x: 0, label: '' },
  };
}

/** Coefficients along a path. The largest at `lambda`, or else at the path's end, are named. */
export function pathFigure(path: PathResult, lambda?: number): LineFigure {
  const lambdas = path.lambdas.filter((each) => each > 0);
  const reached = lambdas.findIndex((each) => each <= (lambda ?? 0));
  const sizesAt = (step: number) => {
    const { indices, values } = path.coefficients[step];
    return indices.map((j, k) => ({ j, size: Math.abs(values[k]) })).sort((a, b) => b.size - a.size);
  };
  const [atEnd, atChoice] = [lambdas.length - 1, reached].map((step) => (step < 0 ? [] : sizesAt(step)));
  const shown = [...new Set([...atChoice, ...atEnd].map(({ j }) => j))].slice(0, MOST_PATHS);
  const named = Math.min(NAMED_PATHS, atChoice.length || atEnd.length);

  const lines = new Map(shown.map((j) => [j, lambdas.map((each): Point => [each, 0])]));
  for (const [step, { indices, values }] of path.coefficients.slice(0, lambdas.length).entries()) {
    for (const [k, j] of indices.entries()) lines.get(j)?.[step].splice(1, 1, values[k]);
  }
  const series = [...lines].map(
    ([j, points], k): Series => ({
      name: nameOf(path, j),
      points,
      ...(k < named ? { style: nthStyle(k), naming: 'end' } : { style: { colour: GREY } }),
    }),
  );
  const guides = lambda ? [{ x: lambda, label: 'chosen' }] : [];
  return {
    kind: 'lines',
    name: 'paths',
    title: 'Coefficient paths',
    caption: 'Each line is a variable. From left to right the penalty relaxes, and more of them enter the model.',
    panels: [{ x: LAMBDA_AXIS, y: { label: 'Coefficient' }, series: series.reverse(), guides }],
  };
}

export function crossValidationFigure(result: CrossValidationResult): LineFigure {
  const { byAlpha, lambdaMin, lambda1se } = result;
  const series = byAlpha.map(({ alpha, lambdas, meanLoss, standardError }, k): Series => {
    const points = zip(lambdas, meanLoss).filter(([lambda]) => lambda > 0);
    const band = points.map(([, loss], i): Point => [loss - standardError[i], loss + standardError[i]]);
    return {
      name: `α = ${alpha}`,
      style: nthStyle(k),
      points,
      band,
      naming: byAlpha.length > 1 ? 'legend' : undefined,
    };
  });
  const guides = [
    { x: lambda1se, label: '1se' },
    { x: lambdaMin, label: 'min' },
  ].filter(({ x }) => x > 0);
  return {
    kind: 'lines',
    name: 'cross-validation',
    title: 'Cross-validation',
    caption:
      'The error on held-out samples, with a band of one standard error. "min" marks the least error, and "1se" ' +
      'the smallest model within one standard error of it.',
    panels: [{ x: LAMBDA_AXIS, y: { label: `Held-out ${lossName(result)}` }, series, guides }],
  };
}

/** The criterion that chose a model. The mirror correction is shown beside the Cp that it corrects. */
export function criterionFigure({ criterion, curves, index }: SelectionResult): LineFigure {
  const { sizes } = curves;
  const line = (name: Criterion, colour: string): Series => {
    const all = zip(sizes, curves[name] as number[]);
    // Several models along the path can have one size, and the best of them stands for it.
    const best = new Map(all.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]));
    const [points, dots] = [[...best], name === criterion ? [all[index]] : []];
    return { name: CRITERION_NAMES[name], style: { colour }, points, dots, naming: 'legend' };
  };
  const series = [line(criterion, COLOURS.blue), ...(criterion === 'mirror' ? [line('cp', COLOURS.orange)] : [])];
  const y = { label: criterion === 'mirror' || criterion === 'cp' ? 'Estimated prediction error' : 'Criterion' };
  return {
    kind: 'lines',
    name: 'criterion',
    title: 'Choosing the size of the model',
    caption: 'The model with the lowest value is chosen.',
    panels: [{ x: { label: 'Coefficients in the model' }, y, series, guides: [{ x: sizes[index], label: 'chosen' }] }],
  };
}
