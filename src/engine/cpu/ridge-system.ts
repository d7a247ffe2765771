import { roundUp } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { Tridiagonal } from '../../linalg/tridiagonal.ts';
import type { View } from './view.ts';

/** An eigenvalue below this share of the largest is zero. */
const ZERO_EIGENVALUE = 1e-10;
/** In a Gram matrix from the GPU, one below this share may be. */
const DOUBTFUL_EIGENVALUE = 1e-5;
const MOST_REFINEMENTS = 6;
/** Columns multiplied at a time: few enough to stay in the first-level cache at a hundred rows. */
const PANEL_COLUMNS = 48;

/** Ridge on a view, through whichever is smaller of its two Gram matrices. They share their nonzero eigenvalues. */
export class RidgeSystem {
  /** 1/√cⱼ, which makes the penalty the same for every column; 0 for a constant column. */
  private readonly stretches: Float64Array;
  /** The positions that are not constant. */
  readonly live: number[] = [];
  private readonly wide: boolean;
  private readonly size: number;
  private gram: Tridiagonal | undefined;

  /** `draft` is the GPU's Gram matrix of all rows. It is dropped for an exact one if it proves too rough. */
  constructor(
    private readonly view: View,
    private draft?: Float32Array,
  ) {
    this.stretches = new Float64Array(view.width);
    for (let j = 0; j < view.width; j++) {
      if (view.norm(j) === 0) continue;
      this.stretches[j] = view.spread(j) / Math.sqrt(view.penaltyFactor(j));
      this.live.push(j);
    }
    this.wide = this.live.length >= view.rows.length;
    this.size = Math.min(this.live.length, view.rows.length);
    if (!this.wide) this.draft = undefined;
  }

  smallestEigenvalue(): number {
    if (this.size === 0) return 0;
    const gram = this.reduced();
    const largest = gram.eigenvalue(this.size - 1, 0.01);
    const zeros = gram.countBelow((this.draft ? DOUBTFUL_EIGENVALUE : ZERO_EIGENVALUE) * largest);
    const smallest = gram.eigenvalue(zeros, 1e-13);
    if (!this.draft) return smallest;
    if (zeros <= +this.view.scaling.intercept) return this.rayleighQuotient(gram, smallest);
    this.dropDraft();
    return this.smallestEigenvalue();
  }

  solve(l2: number): Float64Array {
    const { view, live, stretches } = this;
    if (this.size === 0) return new Float64Array(view.width);
    const gram = this.reduced();
    if (this.wide) {
      const coefficients = heap.scoped(() => this.solveForRows(gram, l2));
      if (coefficients) return coefficients;
      this.dropDraft();
      return this.solve(l2);
    }
    const coefficients = view.products(view.target);
    heap.scoped(() => {
      const solution = heap.copyOf(live.map((j) => coefficients[j] * stretches[j]));
      gram.solve(l2, solution);
      for (let k = 0; k < live.length; k++) coefficients[live[k]] = heap.f64[solution + k] * stretches[live[k]];
    });
    return coefficients;
  }

  /**
   * Solves (K + l2·I)·dual = response. With a draft of K it refines in f64, and gives null if that does
   * not converge.
   */
  private solveForRows(gram: Tridiagonal, l2: number): Float64Array | null {
    const { view, stretches } = this;
    const dual = heap.allocate(view.length);
    const remainder = heap.copyOf(heap.f64.slice(view.target, view.target + view.length));
    for (let round = 0; round < MOST_REFINEMENTS; round++) {
      gram.solve(l2, remainder);
      for (let i = 0; i < view.length; i++) heap.f64[dual + i] += heap.f64[remainder + i];
      const coefficients = view.products(dual);
      for (let j = 0; j < view.width; j++) coefficients[j] *= stretches[j] * stretches[j];
      if (!this.draft) return coefficients;
      view.subtract(coefficients, remainder);
      for (let i = 0; i < view.length; i++) heap.f64[remainder + i] -= l2 * heap.f64[dual + i];
      if (heap.dot(remainder, remainder, view.length) < 1e-27) return coefficients;
    }
    return null;
  }

  /** Sharpens an eigenvalue of the draft: the error of a Rayleigh quotient is the square of its vector's. */
  private rayleighQuotient(gram: Tridiagonal, rough: number): number {
    const { view, stretches, size } = this;
    return heap.scoped(() => {
      const vector = heap.copyOf(
        view.rows.map((row) => Math.sin((row + 1) ** 2)),
        view.length,
      );
      for (let round = 0; round < 3; round++) gram.solve(-rough * (1 - 1e-7), vector);
      const squares = view.products(vector).reduce((sum, product, j) => sum + (product * stretches[j]) ** 2, 0);
      return squares / heap.dot(vector, vector, size);
    });
  }

  private dropDraft(): void {
    this.draft = this.gram = undefined;
  }

  private reduced(): Tridiagonal {
    if (this.gram) return this.gram;
    const { size, draft } = this;
    const { rows, matrix } = this.view;
    const stride = roundUp(size, 4);
    const gram = heap.allocate(stride * stride);
    if (!draft) heap.scoped(() => (this.wide ? this.multiplyRows(gram, stride) : this.multiplyColumns(gram, stride)));
    const { f64 } = heap;
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        if (draft) f64[gram + i * stride + j] = draft[rows[i] * matrix.stride + rows[j]];
        f64[gram + j * stride + i] = f64[gram + i * stride + j];
      }
    }
    this.gram = new Tridiagonal(gram, stride, size);
    return this.gram;
  }

  private multiplyRows(gram: number, stride: number): void {
    const panel = heap.allocateVectors(PANEL_COLUMNS, stride);
    for (let first = 0; first < this.live.length; first += PANEL_COLUMNS) {
      const count = Math.min(PANEL_COLUMNS, this.live.length - first);
      for (let c = 0; c < count; c++) this.load(first + c, panel.first + c * stride);
      kernels.addOuter(panel.list, panel.list, count, stride, gram, stride, 1);
    }
  }

  private multiplyColumns(gram: number, stride: number): void {
    const { length } = this.view;
    const { first, list } = heap.allocateVectors(this.live.length, length);
    for (let c = 0; c < this.live.length; c++) {
      this.load(c, first + c * length);
      kernels.dots(list, c + 1, first + c * length, length, gram + c * stride);
      heap.f64.fill(0, gram + c * stride + c + 1, gram + (c + 1) * stride);
    }
  }

  private load(index: number, out: number): void {
    const position = this.live[index];
    this.view.load(position, out, this.stretches[position]);
  }
}
