import { heap } from './heap.ts';
import { kernels } from './kernels.ts';

/**
 * A symmetric matrix A reduced to T = QᵀAQ, tridiagonal, by Householder reflections (Golub and
 * Van Loan, Matrix Computations, 8.3.1). Any one eigenvalue then costs O(size), and a solve with
 * A + shift·I costs O(size²) for each shift.
 */
export class Tridiagonal {
  private readonly diagonal: Float64Array;
  /** `coupling[i]` joins rows i − 1 and i. */
  private readonly coupling: Float64Array;

  /**
   * `matrix` is on the heap, row-major and zero-padded to a `stride` that is a multiple of 4.
   * Row i is overwritten with the vector v of the reflection I − vvᵀ that cleared it.
   */
  constructor(
    private readonly matrix: number,
    private readonly stride: number,
    private readonly size: number,
  ) {
    this.diagonal = new Float64Array(size);
    this.coupling = new Float64Array(size);
    const rows = heap.allocateList(size);
    const w = heap.allocate(stride);
    const pair = heap.allocateList(4);
    const { f64, i32 } = heap;
    for (let i = 0; i < size; i++) i32[2 * rows + i] = matrix + i * stride;

    for (let i = size - 1; i >= 0; i--) {
      const v = matrix + i * stride;
      const padded = (i + 3) & ~3;
      this.diagonal[i] = f64[v + i];
      f64.fill(0, v + i, v + padded);
      const norm = Math.sqrt(kernels.dot(v, v, i));
      if (norm === 0) continue;
      const coupling = f64[v + i - 1] > 0 ? -norm : norm;
      this.coupling[i] = coupling;
      f64[v + i - 1] -= coupling;
      const scale = 1 / Math.sqrt(-coupling * f64[v + i - 1]);
      for (let j = 0; j < i; j++) f64[v + j] *= scale;

      // The leading block gains vwᵀ + wvᵀ, with w = (vᵀAv / 2)·v − Av.
      kernels.dots(rows, i, v, padded, w);
      const half = kernels.dot(v, w, i) / 2;
      for (let j = 0; j < i; j++) f64[w + j] = half * f64[v + j] - f64[w + j];
      f64.fill(0, w + i, w + padded);
      i32[2 * pair] = i32[2 * pair + 3] = v;
      i32[2 * pair + 1] = i32[2 * pair + 2] = w;
      kernels.addOuter(pair, pair + 1, 2, padded, matrix, stride, 0);
    }
  }

  /** How many eigenvalues lie below `bound`: the negative pivots of T − bound·I. */
  countBelow(bound: number): number {
    const { diagonal, coupling } = this;
    let count = 0;
    let pivot = 1;
    for (let i = 0; i < diagonal.length; i++) {
      pivot = diagonal[i] - bound - (coupling[i] * coupling[i]) / pivot || -1e-300;
      if (pivot < 0) count++;
    }
    return count;
  }

  /** The positive eigenvalue with `index` others below it, to a relative `precision`, by bisection. */
  eigenvalue(index: number, precision: number): number {
    let high = this.diagonal.reduce((trace, value) => trace + value) * 1.01;
    let low = high * 1e-30;
    while (high - low > precision * high) {
      const middle = Math.sqrt(low) * Math.sqrt(high);
      if (this.countBelow(middle) > index) high = middle;
      else low = middle;
    }
    return (low + high) / 2;
  }

  /** vector ← (A + shift·I)⁻¹ vector, for a vector on the heap and a positive definite sum. */
  solve(shift: number, vector: number): void {
    const { diagonal, coupling, size } = this;
    const { f64 } = heap;
    for (let i = size - 1; i > 0; i--) this.reflect(i, vector);
    const pivots = diagonal.map((value) => value + shift);
    for (let i = 1; i < size; i++) {
      const multiplier = coupling[i] / pivots[i - 1];
      pivots[i] -= multiplier * coupling[i];
      f64[vector + i] -= multiplier * f64[vector + i - 1];
    }
    f64[vector + size - 1] /= pivots[size - 1];
    for (let i = size - 2; i >= 0; i--) {
      f64[vector + i] = (f64[vector + i] - coupling[i + 1] * f64[vector + i + 1]) / pivots[i];
    }
    for (let i = 1; i < size; i++) this.reflect(i, vector);
  }

  private reflect(row: number, vector: number): void {
    const { f64 } = heap;
    const v = this.matrix + row * this.stride;
    const along = kernels.dot(v, vector, row);
    for (let j = 0; j < row; j++) f64[vector + j] -= along * f64[v + j];
  }
}
