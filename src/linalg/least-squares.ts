import { heap } from './heap.ts';
import { kernels } from './kernels.ts';
import { orthonormalisingMap } from './orthonormal.ts';

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** target += factor · vector */
export function addScaled(target: Float64Array, factor: number, vector: ArrayLike<number>): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * vector[i];
}

/** Least squares on a few columns, which may be dependent. There is no intercept unless they are centred. */
export class LeastSquares {
  /** An orthonormal basis of the columns' span. */
  readonly basis: Float64Array[];
  /**
   * The rows of the pseudo-inverse: a coefficient is its dual times the response, and its variance is
   * σ² times the dual's squared norm.
   */
  readonly duals: Float64Array[];

  constructor(private readonly columns: Float64Array[]) {
    const length = columns[0]?.length ?? 0;
    const padded = (length + 3) & ~3;
    const map = orthonormalisingMap(columns.length, padded, (c, out) => heap.f64.set(columns[c], out));
    [this.basis, this.duals] = heap.scoped(() => {
      const [given, basis, duals] = [0, 1, 2].map(() => heap.allocateVectors(columns.length, padded));
      const factors = heap.reserve(columns.length);
      const combine = (from: number, weights: number[], out: number) => {
        heap.f64.set(weights, factors);
        kernels.combine(from, weights.length, factors, padded, out);
      };
      for (const [c, column] of columns.entries()) heap.f64.set(column, given.first + c * padded);
      for (const [k, weights] of map.entries()) combine(given.list, weights, basis.first + k * padded);
      for (const c of columns.keys())
        combine(
          basis.list,
          map.map((weights) => weights[c]),
          duals.first + c * padded,
        );
      // One buffer for all, since each new one has a fixed cost.
      const all = heap.f64.slice(basis.first, duals.first + columns.length * padded);
      const part = (first: number) => (_: unknown, k: number) =>
        all.subarray(first + k * padded, first + k * padded + length);
      return [map.map(part(0)), columns.map(part(duals.first - basis.first))];
    });
  }

  get rank(): number {
    return this.basis.length;
  }

  /** False for a column that the others span. The data say nothing about its coefficient. */
  isEstimable(column: number): boolean {
    return Math.abs(dot(this.duals[column], this.columns[column]) - 1) < 1e-6;
  }

  coefficients(y: ArrayLike<number>): number[] {
    return this.duals.map((dual) => dot(dual, y));
  }

  residual(y: ArrayLike<number>): Float64Array {
    const residual = new Float64Array(y);
    for (const axis of this.basis) addScaled(residual, -dot(axis, residual), axis);
    return residual;
  }
}
