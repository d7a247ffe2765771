/** What the dense matrix of a few columns' correlations gives. */
import { matrixOf, toDesign } from '../data/design.ts';
import { columnOf, type Matrix } from '../data/matrix.ts';
import type { Control } from '../engine/backend.ts';
import { runTask, type Task } from '../engine/threads/pool.ts';
import { symmetricEigen } from '../linalg/eigen.ts';
import { dot } from '../linalg/least-squares.ts';

export interface Correlations {
  values: number[][];
  /** The standard deviations of the columns. */
  scales: number[];
}

/** Rows of the lower triangle, for the variables in the settings. */
export const correlationsTask: Task<number[], number, number[]> = {
  name: 'correlations',
  run(matrix, variables, rows) {
    const columns = variables.map((column) => columnOf(matrix, column));
    return rows.map((i) => columns.slice(0, i + 1).map((other) => dot(columns[i], other) / matrix.n));
  },
};

export async function correlationsOf(matrix: Matrix, variables: number[], control: Control): Promise<Correlations> {
  const seconds = (row: number) => 1e-9 * matrix.n * (row + 1);
  const lower = await runTask(correlationsTask, matrix, variables, [...variables.keys()], seconds, control);
  return {
    values: lower.map((row, i) => lower.map((other, j) => (j <= i ? row[j] : other[i]))),
    scales: variables.map((column) => matrix.scales[column]),
  };
}

/** That of the correlations, or of the covariances. */
export async function smallestEigenvalue(correlations: Correlations, standardize: boolean): Promise<number> {
  const scales = correlations.scales.map((scale) => (standardize ? 1 : scale));
  const { values } = await symmetricEigen(
    correlations.values.map((row, i) => row.map((value, j) => scales[i] * scales[j] * value)),
  );
  const least = Math.min(...values);
  return least > 1e-12 * Math.max(...values) ? least : 0;
}

/** A design of only 2p rows with the same covariances: their square root, and its negative to centre it. */
export async function condensedDesign(correlations: Correlations): Promise<Matrix> {
  const { scales } = correlations;
  const { values, vectors } = await symmetricEigen(correlations.values);
  const root = values.map((value, k) =>
    scales.map((scale, j) => scale * vectors[j][k] * Math.sqrt(scales.length * Math.max(0, value))),
  );
  return matrixOf(toDesign([...root, ...root.map((row) => row.map((value) => -value))]));
}
