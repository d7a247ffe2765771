/** How each screening method ranks the variables of a batch of views. */

import type { Matrix } from '../data/matrix.ts';
import type { Family, Fit, Replicate } from '../engine/backend.ts';
import { cpuBackend } from '../engine/cpu/backend.ts';
import { centredAt, centredColumns } from '../engine/cpu/columns.ts';
import { defaultGrid, rowsOf, STANDARD_SCALING } from '../engine/problem.ts';
import type { Session } from '../engine/session.ts';
import { LeastSquares } from '../linalg/least-squares.ts';
import { largestByMagnitude } from '../linalg/top-k.ts';
import { iterateScreening } from './iterated-sis.ts';
import { METHODS, type PathMethod, type ScreeningMethod } from './methods.ts';
import { withPenalty } from './penalties.ts';

/** What the views of one batch share. */
export interface Screener {
  matrix: Matrix;
  session: Session;
  tolerance: number;
  /** The loss of the methods that follow a path. Scores treat two classes as the numbers 0 and 1. */
  family: Family;
  /** Columns that are in every model, unpenalised, and are never ranked. */
  covariates: number[];
}

/** A response on some rows. Only `isis` takes a subset of the columns, and then ranks their positions. */
export type Sample = Omit<Replicate, 'penaltyFactors'>;

export interface Screening {
  /** The kept variables, strongest first. */
  ranking: number[];
  /** In the order of `ranking`: the correlation for `sis`, otherwise the coefficient of the standardised column. */
  scores: number[];
  /** The penalty of the fit that was ranked, on glmnet's scale; null for `sis` and `isis`. */
  lambda: number | null;
  /** The fit's largest relative optimality violation; 0 for `sis`. */
  kkt: number;
}

export async function screenSamples(
  screener: Screener,
  method: ScreeningMethod,
  samples: Sample[],
  keep: number,
): Promise<Screening[]> {
  const definition = METHODS[method];
  if ('alpha' in definition) return screenByPath(screener, samples, keep, definition);
  if (definition.iterated) return iterateScreening(screener, samples, keep);
  const adjusted = samples.map((sample) => withoutCovariates(screener, sample));
  return definition.score === 'ridge'
    ? screenByPath(screener, adjusted, keep, { alpha: 0 })
    : screenByCorrelation(screener, adjusted, keep);
}

/** Penalty factors that leave the covariates free. As in glmnet, they average 1. */
export function covariateFactors(p: number, covariates: number[]): Float64Array | undefined {
  if (covariates.length === 0) return undefined;
  const factors = new Float64Array(p).fill(p / (p - covariates.length));
  for (const column of covariates) factors[column] = 0;
  return factors;
}

/** The `keep` strongest variables of a fit, other than the covariates. */
export function rankFit({ matrix, covariates }: Screener, fit: Fit, keep: number): Screening {
  const { indices, values, lambda, kkt } = fit;
  const standardised = values.map((value, k) => value * matrix.scales[indices[k]]);
  // Compared in f32, the coefficients of identical columns tie, and so come in index order.
  const order = largestByMagnitude(Float32Array.from(standardised), keep + covariates.length)
    .filter((k) => !covariates.includes(indices[k]))
    .slice(0, keep);
  return { ranking: order.map((k) => indices[k]), scores: order.map((k) => standardised[k]), lambda, kkt };
}

/** A score has no way to adjust for covariates, so it is given what they leave unexplained. */
function withoutCovariates({ matrix, covariates }: Screener, sample: Sample): Sample {
  if (covariates.length === 0) return sample;
  const rows = rowsOf(sample);
  const residual = new LeastSquares(centredColumns(matrix, covariates, rows)).residual(centredAt(sample.y, rows));
  const y = new Float64Array(matrix.n);
  for (const [i, row] of rows.entries()) y[row] = residual[i];
  return { ...sample, y };
}

/** Follows the path to its first model of `keep` variables, or else takes its largest model. Ridge has just one. */
async function screenByPath(screener: Screener, samples: Sample[], keep: number, { alpha, penalty }: PathMethod) {
  const { matrix, session, tolerance, covariates, family } = screener;
  const model =
    alpha === 0
      ? { minimalRidge: true }
      : { family, maxSize: keep + covariates.length, penaltyFactors: covariateFactors(matrix.p, covariates) };
  const replicates = samples.map((sample) => ({ ...sample, alpha, ...model }));
  const paths = await session.solvePaths(matrix, {
    ...STANDARD_SCALING,
    replicates: await withPenalty(session, matrix, replicates, penalty),
    grid: defaultGrid(rowsOf(samples[0]).length, matrix.p),
    tolerance,
    summary: 'coefficients',
  });
  return paths.map(({ fits }) => {
    const largest = fits.reduce((best, fit) => (fit.indices.length >= best.indices.length ? fit : best));
    return rankFit(screener, largest, keep);
  });
}

/** The backend makes a shortlist, with room for near-ties, and the CPU scores that in f64. */
async function screenByCorrelation({ matrix, session, covariates }: Screener, samples: Sample[], keep: number) {
  const score = 'correlation';
  const everything = { replicates: samples, keep: Math.min(matrix.p, keep + covariates.length + 32) };
  const shortlists = await session.run((backend, control) => backend.rank(matrix, { ...everything, score }, control));
  const replicates = samples.map((sample, k) => ({
    ...sample,
    columns: Uint32Array.from(shortlists[k].positions)
      .filter((column) => !covariates.includes(column))
      .sort(),
  }));
  const rankings = await cpuBackend.rank(matrix, { replicates, score, keep }, session.quiet);
  return rankings.map(({ positions, scores }, k): Screening => {
    const nonzero = Array.from(scores).filter((correlation) => correlation !== 0);
    const ranking = nonzero.map((_, rank) => replicates[k].columns[positions[rank]]);
    return { ranking, scores: nonzero, lambda: null, kkt: 0 };
  });
}
