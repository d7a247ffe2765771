/** The second stage of sample splitting: testing the chosen variables on the other rows. */
import type { Matrix } from '../data/matrix.ts';
import type { Family } from '../engine/backend.ts';
import { centredAt, centredColumns } from '../engine/cpu/columns.ts';
import type { Task } from '../engine/threads/pool.ts';
import { dot, LeastSquares } from '../linalg/least-squares.ts';
import { twoSidedP } from './distributions.ts';
import { firthTests } from './logistic-refit.ts';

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
  /** Student's t, or for two classes the signed root of a likelihood ratio. */
  statistic: number;
  /** Null where the statistic is normal. */
  df: number | null;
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

type Statistics = Pick<CoefficientTest, 'estimate' | 'standardError' | 'statistic' | 'df'>;

/** Each tests the `places` among the `columns` that are in `fit`. */
const TESTS: Record<
  Family,
  (columns: Float64Array[], fit: LeastSquares, places: number[], job: RefitJob) => Statistics[]
> = {
  gaussian(_, fit, places, { y: all, rows }) {
    const y = centredAt(all, rows);
    const df = rows.length - fit.rank - 1;
    const sigma = noiseOf(y, fit.residual(y), df);
    if (!(sigma > 0)) return [];
    return places.map((place) => {
      const dual = fit.duals[place];
      const [estimate, standardError] = [dot(dual, y), sigma * Math.sqrt(dot(dual, dual))];
      return { estimate, standardError, statistic: estimate / standardError, df };
    });
  },

  binomial(columns, _, places, { y, rows }) {
    const { basis } = new LeastSquares(columns.filter((_, place) => !places.includes(place)));
    const independent = [...places.map((place) => columns[place]), ...basis];
    const classes = Float64Array.from(rows, (row) => y[row]);
    return firthTests(independent, classes, places.length).map((test) => ({ ...test, df: null }));
  },
};

interface RefitModel {
  family: Family;
  covariates: number[];
}

/** A variable that the others span on these rows has no test. */
function testSelected(matrix: Matrix, { family, covariates }: RefitModel, job: RefitJob): CoefficientTest[] {
  const { rows, selected } = job;
  if (selected.length === 0) return [];
  const columns = centredColumns(matrix, [...selected, ...covariates], rows);
  const fit = new LeastSquares(columns);
  const places = [...selected.keys()].filter((place) => fit.isEstimable(place));
  return TESTS[family](columns, fit, places, job).map(({ estimate, standardError, statistic, df }, k) => {
    const variable = selected[places[k]];
    const scale = matrix.scales[variable];
    const pValue = twoSidedP(statistic, df);
    return {
      variable,
      estimate: estimate / scale,
      standardError: standardError / scale,
      statistic,
      df,
      pValue,
      multiplicity: selected.length,
    };
  });
}

export const refitTask: Task<RefitModel, RefitJob, CoefficientTest[]> = {
  name: 'refit',
  run: (matrix, model, jobs) => jobs.map((job) => testSelected(matrix, model, job)),
};

export function refitSeconds(family: Family, { rows, selected: { length } }: RefitJob): number {
  return (2e-5 + length * (5e-6 + 6e-9 * rows.length * length)) * (family === 'binomial' ? 10 + 5 * length : 1);
}
