/** Simulated responses on real designs, and summaries over runs. */
import { columnsOf, matrixOf } from '../src/data/design.ts';
import { columnOf } from '../src/data/matrix.ts';
import { Design } from '../src/index.ts';
import { largestByMagnitude } from '../src/linalg/top-k.ts';

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
export const percent = (shares: number[]) => (shares.length > 0 ? `${(100 * mean(shares)).toFixed(1)}%` : '-');

/** The mean response for these coefficients of the design's standardised columns. */
export function signalOn(design: Design, coefficients: [column: number, value: number][]): number[] {
  const signal = new Array<number>(design.n).fill(0);
  for (const [j, value] of coefficients) {
    const column = columnOf(matrixOf(design), j);
    for (let i = 0; i < design.n; i++) signal[i] += value * column[i];
  }
  return signal;
}

/** The design's `count` most variable columns. */
export function mostVariable(design: Design, count: number): Design {
  const { n, name } = design;
  const kept = largestByMagnitude(matrixOf(design).scales, count).sort((a, b) => a - b);
  const data = new Float64Array(n * kept.length);
  for (const [k, j] of kept.entries()) columnsOf(design).read(j, 1, data.subarray(k * n), n);
  return new Design({ data, shape: [n, kept.length], order: 'column-major' }, { name: name ?? undefined });
}
