import { heap } from './heap.ts';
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
    const combination = (vectors: Float64Array[], factorOf: (k: number) => number) => {
      const sum = new Float64Array(length);
      for (let k = 0; k < vectors.length; k++) addScaled(sum, factorOf(k), vectors[k]);
      return sum;
    };
    this.basis = map.map((factors) => combination(columns, (c) => factors[c]));
    this.duals = columns.map((_, c) => combination(this.basis, (k) => map[k][c]));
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
    const residual = Float64Array.from(y);
    for (const axis of this.basis) addScaled(residual, -dot(axis, residual), axis);
    return residual;
  }
}
