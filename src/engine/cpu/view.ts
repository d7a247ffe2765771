import { blockOf, type Matrix, offsetInBlock, roundUp } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { PathReplicate, Replicate, Scaling } from '../backend.ts';
import { isPlain, type ScaledResponse, scaledValue, scaleResponse, widthOf } from '../problem.ts';
import { tilesOf } from './tiles.ts';

/** A column whose spread within the view is this small beside its mean there is constant. */
const CONSTANT_SPREAD = 1e-13;

/**
 * A replicate's columns and response in the form that `problem.ts` describes. Vectors on the heap
 * hold only the rows with positive weight, and are padded with zeros to `length`.
 */
export class View {
  readonly width: number;
  readonly rows: number[] = [];
  readonly rootWeights: number[] = [];
  length: number;
  /** Whether its vectors are in other coordinates than the rows. */
  readonly compressed: boolean = false;
  readonly response: ScaledResponse;
  /** The scaled response, on the heap. */
  target: number;
  /** On the heap, scaled so that its product with a residual is on the data's own scale. 0 if there is none. */
  probe = 0;
  /** Mean and variance of each of the matrix's columns under the view's weights, side by side. */
  private readonly moments: Float64Array | null;
  readonly plain: boolean;

  constructor(
    readonly matrix: Matrix,
    readonly replicate: Replicate & Pick<PathReplicate, 'probe'>,
    readonly scaling: Scaling,
  ) {
    const { weights, probe } = replicate;
    this.width = widthOf(matrix, replicate);
    this.plain = isPlain(replicate, scaling);
    for (let i = 0; i < matrix.n; i++) {
      if (weights?.[i] === 0) continue;
      this.rows.push(i);
      this.rootWeights.push(Math.sqrt(weights ? weights[i] : 1 / matrix.n));
    }
    this.length = roundUp(this.rows.length, 4);
    this.response = scaleResponse(replicate, scaling.intercept);
    this.target = this.targetFor(replicate, this.response);
    if (probe) {
      const values = this.rows.map((row, i) => (probe[row] * this.response.scale) / this.rootWeights[i]);
      this.probe = heap.copyOf(values, this.length);
    }
    this.moments = weights ? this.weightedMoments(weights) : null;
  }

  /** Puts the scaled response of a replicate with the same weights on the heap. */
  targetFor(replicate: Replicate, response = scaleResponse(replicate, this.scaling.intercept)): number {
    const { rows, rootWeights } = this;
    const target = heap.allocate(this.length);
    for (let i = 0; i < rows.length; i++)
      heap.f64[target + i] = rootWeights[i] * scaledValue(response, replicate.y[rows[i]]);
    return target;
  }

  columnAt(position: number): number {
    const { columns } = this.replicate;
    return columns ? columns[position] : position;
  }

  /** What is subtracted from the matrix's column. Without an intercept, that undoes its centring. */
  centre(position: number): number {
    if (this.scaling.intercept) return this.moments ? this.moments[2 * position] : 0;
    const column = this.columnAt(position);
    return -this.matrix.means[column] / (this.matrix.scales[column] || 1);
  }

  /** What the centred column is divided by; 0 if it is constant in this view. */
  norm(position: number): number {
    const deviation = this.deviation(position);
    if (this.scaling.intercept || deviation === 0) return deviation;
    return Math.hypot(deviation, (this.moments?.[2 * position] ?? 0) - this.centre(position));
  }

  spread(position: number): number {
    if (!this.scaling.standardize) return this.norm(position) * this.matrix.scales[this.columnAt(position)];
    return this.scaling.intercept ? 1 : this.norm(position) / this.deviation(position);
  }

  penaltyFactor(position: number): number {
    return this.replicate.penaltyFactors?.[position] ?? 1;
  }

  /** Writes `factor` times a column, which must not be constant, to the heap. */
  load(position: number, out: number, factor = 1): void {
    const { matrix, rows, rootWeights } = this;
    const { f64 } = heap;
    const column = this.columnAt(position);
    const block = matrix.blocks[blockOf(matrix, column)];
    const offset = offsetInBlock(matrix, column);
    const centre = this.centre(position);
    const scale = factor / this.norm(position);
    if (this.moments) {
      for (let i = 0; i < rows.length; i++) f64[out + i] = (block[offset + rows[i]] - centre) * scale * rootWeights[i];
    } else {
      const even = scale * rootWeights[0];
      for (let i = 0, { n } = matrix; i < n; i++) f64[out + i] = (block[offset + i] - centre) * even;
    }
    for (let i = rows.length; i < this.length; i++) f64[out + i] = 0;
  }

  /** The product of every column with a vector on the heap. Constant columns give 0. */
  products(vector: number): Float64Array {
    return this.productsOfEach([vector])[0];
  }

  /** The same for several vectors, in one pass over the design. */
  productsOfEach(vectors: number[]): Float64Array[] {
    const { matrix, rows, rootWeights, width } = this;
    const { stride } = matrix;
    const all = vectors.map(() => new Float64Array(width));
    heap.scoped(() => {
      const weighted = heap.allocate(vectors.length * stride);
      const out = heap.reserve(width);
      const sums = vectors.map((vector, v) => {
        const { f64 } = heap;
        let sum = 0;
        for (let i = 0; i < rows.length; i++) {
          f64[weighted + v * stride + rows[i]] = rootWeights[i] * f64[vector + i];
          sum += f64[weighted + v * stride + rows[i]];
        }
        return sum;
      });
      tilesOf(matrix).exact.visit(this.replicate.columns, (list, first, count) => {
        for (let v = 0; v < all.length; v++) {
          kernels.dots(list, count, weighted + v * stride, stride, out);
          all[v].set(heap.f64.subarray(out, out + count), first);
        }
      });
      for (let j = 0; j < width && !this.plain; j++) {
        const [norm, centre] = [this.norm(j), this.centre(j)];
        for (let v = 0; v < all.length; v++) all[v][j] = norm && (all[v][j] - centre * sums[v]) / norm;
      }
    });
    return all;
  }

  /** residual ← response − columns · coefficients */
  subtract(coefficients: Float64Array, residual: number): void {
    const { matrix, rows, rootWeights, width } = this;
    heap.scoped(() => {
      const factors = heap.allocate(width);
      const fitted = heap.allocate(matrix.stride);
      const { f64 } = heap;
      let offset = 0;
      for (let j = 0; j < width; j++) {
        f64[factors + j] = coefficients[j] && coefficients[j] / this.norm(j);
        offset += f64[factors + j] * this.centre(j);
      }
      tilesOf(matrix).exact.visit(this.replicate.columns, (list, first, count) => {
        kernels.combine(list, count, factors + first, matrix.stride, fitted);
      });
      for (let i = 0; i < rows.length; i++) {
        heap.f64[residual + i] = heap.f64[this.target + i] - rootWeights[i] * (heap.f64[fitted + rows[i]] - offset);
      }
    });
  }

  /** A scaled coefficient times this is on the data's own scale. */
  unitOf(position: number): number {
    return this.response.scale / (this.norm(position) * this.matrix.scales[this.columnAt(position)]);
  }

  /** What a column was centred at, on the data's own scale. */
  meanOf(position: number): number {
    const column = this.columnAt(position);
    return this.scaling.intercept ? this.matrix.means[column] + this.matrix.scales[column] * this.centre(position) : 0;
  }

  private deviation(position: number): number {
    if (!this.moments) return this.matrix.scales[this.columnAt(position)] === 0 ? 0 : 1;
    const deviation = Math.sqrt(this.moments[2 * position + 1]);
    return deviation > CONSTANT_SPREAD * Math.abs(this.moments[2 * position]) ? deviation : 0;
  }

  private weightedMoments(weights: Float64Array): Float64Array {
    const { matrix, width } = this;
    return heap.scoped(() => {
      const padded = heap.copyOf(weights, matrix.stride);
      const out = heap.reserve(2 * width);
      tilesOf(matrix).exact.visit(this.replicate.columns, (list, first, count) => {
        kernels.moments(list, count, padded, matrix.stride, out + 2 * first);
      });
      return heap.f64.slice(out, out + 2 * width);
    });
  }
}
