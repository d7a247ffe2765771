import { type Matrix, roundUp } from '../../data/matrix.ts';
import { Cholesky } from '../../linalg/cholesky.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { PathBatch, PathReplicate, Settings } from '../backend.ts';
import { hasClosedForm, widthOf } from '../problem.ts';
import { View } from './view.ts';

/** Keeps the factor defined where columns are dependent. It is below every threshold that decides a rank. */
const JITTER = 1e-14;
/** Products through the factor are good to about 1e-13, which a tighter tolerance would notice. */
const LEAST_TOLERANCE = 1e-9;
const MOST_VALUES = 2 ** 26;

/** Responses on all of one matrix share their columns' Gram matrix, so the last one is kept. */
let wholeGram: { id: number; values: Float64Array } | undefined;

/**
 * A tall view with its rows rotated away. With RᵀR the Gram matrix of the columns, the response and the
 * probe, R's columns have the same products as theirs, in only width + 2 rows. Every solver for the squared
 * loss then works as it is, at a cost that no longer depends on n.
 */
class CompressedView extends View {
  override readonly compressed = true;
  /** R's columns, one after another, and a list of them. */
  private readonly factor: { first: number; list: number };

  constructor(matrix: Matrix, replicate: PathReplicate, batch: Settings<PathBatch>) {
    super(matrix, replicate, batch);
    const { width } = this;
    const length = roundUp(width + 2, 4);
    this.factor = heap.allocateVectors(length, length);
    const { first } = this.factor;
    const vectors = this.probe ? [this.target, this.probe] : [this.target];
    heap.scoped(() => {
      this.multiplyColumns(first, length);
      for (const [v, products] of this.productsOfEach(vectors).entries()) {
        const column = first + (width + v) * length;
        heap.f64.set(products, column);
        for (let k = 0; k <= v; k++) heap.f64[column + width + k] = kernels.dot(vectors[v], vectors[k], this.length);
      }
      const cholesky = new Cholesky(length);
      for (let j = 0; j < width + vectors.length; j++) {
        const column = first + j * length;
        const pivot = Math.max(cholesky.pivot(column, heap.f64[column + j] + JITTER), JITTER);
        cholesky.append(column, pivot);
        heap.f64.fill(0, column + j, column + length)[column + j] = Math.sqrt(pivot);
      }
    });
    this.length = length;
    this.target = first + width * length;
    this.probe &&= this.target + length;
  }

  /** Writes the lower half of the columns' Gram matrix. */
  private multiplyColumns(out: number, stride: number): void {
    const { width, length, matrix } = this;
    const shared = this.plain && !this.replicate.columns;
    if (shared && wholeGram?.id === matrix.id) {
      heap.f64.set(wholeGram.values, out);
      return;
    }
    const { first, list } = heap.allocateVectors(width, length);
    for (let j = 0; j < width; j++) if (this.norm(j) > 0) super.load(j, first + j * length);
    kernels.addGram(list, width, length, out, stride);
    // The kernel also writes a few rows past the last.
    heap.f64.fill(0, out + width * stride, out + stride * stride);
    if (shared) wholeGram = { id: matrix.id, values: heap.f64.slice(out, out + width * stride) };
  }

  override load(position: number, out: number, factor = 1): void {
    const { f64 } = heap;
    const column = this.factor.first + position * this.length;
    for (let i = 0; i < this.length; i++) f64[out + i] = factor * f64[column + i];
  }

  override products(vector: number): Float64Array {
    return heap.scoped(() => {
      const out = heap.reserve(this.width);
      kernels.dots(this.factor.list, this.width, vector, this.length, out);
      return heap.f64.slice(out, out + this.width).map((product, j) => this.norm(j) && product);
    });
  }

  override subtract(coefficients: Float64Array, residual: number): void {
    heap.scoped(() => {
      const factors = heap.copyOf(coefficients.map((value) => -value));
      heap.f64.copyWithin(residual, this.target, this.target + this.length);
      kernels.combine(this.factor.list, this.width, factors, this.length, residual);
    });
  }
}

/** Compresses a view where its path would otherwise cost more than its Gram matrix. */
export function viewFor(matrix: Matrix, replicate: PathReplicate, batch: Settings<PathBatch>): View {
  const { family, lambdas, maxSteps = batch.grid.count, maxSize = matrix.p } = replicate;
  const width = widthOf(matrix, replicate);
  const rows = replicate.weights?.reduce((count, weight) => count + +(weight > 0), 0) ?? matrix.n;
  const long =
    hasClosedForm(replicate) || (10 * Math.min(maxSteps, lambdas?.length ?? maxSteps) >= width && 4 * maxSize >= width);
  const possible = family !== 'binomial' && batch.tolerance >= LEAST_TOLERANCE && rows * width <= MOST_VALUES;
  return possible && long && rows >= 2 * width + 32
    ? new CompressedView(matrix, replicate, batch)
    : new View(matrix, replicate, batch);
}
