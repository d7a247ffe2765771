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
const REFINED = 3e-14;
/** Columns multiplied at a time: few enough to stay in the first-level cache at a hundred rows. */
const PANEL_COLUMNS = 48;

export interface RidgeFit {
  coefficients: Float64Array;
  residual: Float64Array;
  /** A bound on the largest slope of the objective. */
  violation: number;
}

/** Ridge on a view, through whichever is smaller of its two Gram matrices. They share their nonzero eigenvalues. */
export class RidgeSystem {
  /** 1/√cⱼ, which makes the penalty the same for every column; 0 for a constant column. */
  private readonly stretches: Float64Array;
  /** The positions that are not constant. */
  readonly live: number[] = [];
  private readonly wide: boolean;
  private readonly size: number;
  private gram: Tridiagonal | undefined;
  /** The rows of the exact Gram matrix of a wide view, as a list on the heap. */
  private gramRows = 0;
  private widestSpread = 0;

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
      this.widestSpread = Math.max(this.widestSpread, view.spread(j));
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

  solve(levels: number[]): RidgeFit[] {
    const { view, stretches } = this;
    if (this.size === 0)
      return levels.map(() => ({
        coefficients: new Float64Array(view.width),
        residual: new Float64Array(),
        violation: 0,
      }));
    const gram = this.reduced();
    const fits = heap.scoped(() => {
      if (!this.wide) return levels.map((l2) => this.solveForColumns(gram, l2));
      const solved = levels.map((l2) => this.solveForRows(gram, l2));
      if (this.draft && solved.some(({ error }) => error > REFINED)) return null;
      return view.productsOfEach(solved.map(({ dual }) => dual)).map((coefficients, k) => {
        for (let j = 0; j < view.width; j++) coefficients[j] *= stretches[j] * stretches[j];
        return { coefficients, residual: solved[k].residual, violation: solved[k].error * this.widestSpread };
      });
    });
    if (fits) return fits;
    this.dropDraft();
    return this.solve(levels);
  }

  private solveForColumns(gram: Tridiagonal, l2: number): RidgeFit {
    const { view, live, stretches } = this;
    const coefficients = view.products(view.target);
    const solution = heap.copyOf(live.map((j) => coefficients[j] * stretches[j]));
    gram.solve(l2, solution);
    for (let k = 0; k < live.length; k++) coefficients[live[k]] = heap.f64[solution + k] * stretches[live[k]];
    const residual = heap.allocate(view.length);
    view.subtract(coefficients, residual);
    const gradients = view.products(residual);
    const slope = (j: number) => Math.abs(gradients[j] - (l2 * coefficients[j]) / stretches[j] ** 2) * view.spread(j);
    const violation = live.reduce((worst, j) => Math.max(worst, slope(j)), 0);
    return { coefficients, residual: heap.f64.slice(residual, residual + view.length), violation };
  }

  /**
   * Solves (K + l2·I)·dual = response, refining in f64 if K is a draft. The objective's slopes are the
   * columns' products with what is left over, so its norm, `error`, bounds them.
   */
  private solveForRows(gram: Tridiagonal, l2: number) {
    const { view, stretches, size } = this;
    const { length, target } = view;
    const dual = heap.allocate(length);
    const left = heap.copyOf(heap.f64.slice(target, target + length));
    for (let round = 1; ; round++) {
      gram.solve(l2, left);
      for (let i = 0; i < size; i++) heap.f64[dual + i] += heap.f64[left + i];
      if (this.draft)
        view.subtract(
          view.products(dual).map((product, j) => product * stretches[j] ** 2),
          left,
        );
      else {
        kernels.dots(this.gramRows, size, dual, length, left);
        for (let i = 0; i < length; i++) heap.f64[left + i] = i < size ? heap.f64[target + i] - heap.f64[left + i] : 0;
      }
      const residual = heap.f64.slice(left, left + length);
      for (let i = 0; i < size; i++) heap.f64[left + i] -= l2 * heap.f64[dual + i];
      const error = Math.sqrt(kernels.dot(left, left, size));
      if (!this.draft || error <= REFINED || round === MOST_REFINEMENTS) return { dual, residual, error };
    }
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
      return squares / kernels.dot(vector, vector, size);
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
    if (this.wide && !draft) {
      const { first, list } = heap.allocateVectors(size, stride);
      heap.f64.copyWithin(first, gram, gram + size * stride);
      this.gramRows = list;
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
    const {
      size,
      view: { length },
    } = this;
    const { first, list } = heap.allocateVectors(size, length);
    for (let c = 0; c < size; c++) this.load(c, first + c * length);
    kernels.addGram(list, size, length, gram, stride);
    for (let c = 0; c < size; c++) heap.f64.fill(0, gram + c * stride + c + 1, gram + (c + 1) * stride);
    heap.f64.fill(0, gram + size * stride, gram + stride * stride);
  }

  private load(index: number, out: number): void {
    const position = this.live[index];
    this.view.load(position, out, this.stretches[position]);
  }
}
