/** The second stage of sample splitting: testing the chosen variables on the other rows. */
import type { Matrix } from '../data/matrix.ts';
import { centredAt, centredColumns } from '../engine/cpu/columns.ts';
import type { Task } from '../engine/threads/pool.ts';
import { dot, LeastSquares } from '../linalg/least-squares.ts';
import { twoSidedP } from './distributions.ts';

export interface RefitJob {
  y: Float64Array;
  rows: Uint32Array;
  selected: number[];
}

/** One variable's test in one split, on the data's own scale. */
export interface CoefficientTest {
  variable: number;
  estimate: number;
  standardError: number;
  df: number;
  pValue: number;
  /** The number of variables that the split selected, by which its p-values are multiplied. */
  multiplicity: number;
}

/** Noise below this share of the response's spread is rounding, which must not pass for evidence. */
const LEAST_NOISE = 1e-9;

/** σ, estimated from the residual of a centred response. */
export function noiseOf(y: Float64Array, residual: Float64Array, df: number): number {
  return Math.sqrt(Math.max(dot(residual, residual), LEAST_NOISE ** 2 * dot(y, y)) / df);
}

/** Student's t-tests in the least-squares fit. A variable that the others span on these rows has none. */
export function testSelected(matrix: Matrix, covariates: number[], job: RefitJob): CoefficientTest[] {
  const { rows, selected } = job;
  const fit = new LeastSquares(centredColumns(matrix, [...selected, ...covariates], rows));
  const y = centredAt(job.y, rows);
  const df = rows.length - fit.rank - 1;
  const sigma = noiseOf(y, fit.residual(y), df);
  return selected.flatMap((variable, k) => {
    if (!(sigma > 0 && fit.isEstimable(k))) return [];
    const dual = fit.duals[k];
    const estimate = dot(dual, y) / matrix.scales[variable];
    const standardError = (sigma * Math.sqrt(dot(dual, dual))) / matrix.scales[variable];
    const pValue = twoSidedP(estimate / standardError, df);
    return { variable, estimate, standardError, df, pValue, multiplicity: selected.length };
  });
}

export const refitTask: Task<{ covariates: number[] }, RefitJob, CoefficientTest[]> = {
  name: 'refit',
  run: (matrix, { covariates }, jobs) => jobs.map((job) => testSelected(matrix, covariates, job)),
};

export function refitSeconds({ rows, selected }: RefitJob): number {
  return 2e-5 + selected.length * (5e-6 + 6e-9 * rows.length * selected.length);
}
