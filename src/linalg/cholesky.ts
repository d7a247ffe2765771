import { heap } from './heap.ts';
import { kernels } from './kernels.ts';

/** The factor R of a positive definite matrix RᵀR that gains and loses a variable at a time. */
export class Cholesky {
  size = 0;
  private stride = 0;
  private factor = 0;

  /** `limit` is the size it is not expected to pass, which bounds the spare room. */
  constructor(private readonly limit: number) {}

  /**
   * The part of a new variable's `diagonal` entry that the present variables do not explain.
   * `column` holds its products with them, and is overwritten with what `append` needs.
   */
  pivot(column: number, diagonal: number): number {
    kernels.solveTransposed(this.factor, this.stride, this.size, column);
    return diagonal - kernels.dot(column, column, this.size);
  }

  append(column: number, pivot: number): void {
    if (this.size + 4 > this.stride) this.grow();
    const { f64 } = heap;
    const { size, stride } = this;
    const top = this.factor + size;
    for (let i = 0; i < size; i++) f64[top + i * stride] = f64[column + i];
    f64[top + size * stride] = Math.sqrt(pivot);
    this.size++;
  }

  remove(index: number): void {
    kernels.removeColumn(this.factor, this.stride, this.size--, index);
  }

  /** vector ← (RᵀR)⁻¹ vector */
  solve(vector: number): void {
    kernels.solveTransposed(this.factor, this.stride, this.size, vector);
    kernels.solveUpper(this.factor, this.stride, this.size, vector);
  }

  private grow(): void {
    const { size, stride, factor } = this;
    const wanted = size < this.limit ? Math.min(this.limit, Math.max(128, 3 * size)) : size * 1.25;
    // An odd number of cache lines a row keeps a column from crowding into a few cache sets.
    this.stride = 8 * (Math.ceil((wanted + 8) / 8) | 1);
    this.factor = heap.allocate(this.stride * this.stride);
    for (let i = 0; i < size; i++) {
      heap.f64.copyWithin(this.factor + i * this.stride, factor + i * stride, factor + i * stride + size);
    }
  }
}
