/** Products with the design's 16-bit copy, and a bound on their error. */
import { SKETCH_NORM } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { tilesOf } from './tiles.ts';
import type { View } from './view.ts';

/** Rounds a value within ±32767. The shift makes truncation round, at a fraction of `Math.round`'s cost. */
function toInt16(value: number): number {
  return ((value + 32768.5) | 0) - 32768;
}

export class Sketcher {
  /** On the heap, in 32 bits, one for each position asked for. */
  readonly products: number;
  /** A column's product is (`products`·unit − centre·sum)/norm, give or take error/norm. */
  unit = 0;
  sum = 0;
  error = 0;
  private readonly sketch: number;

  constructor(private readonly view: View) {
    this.products = heap.allocateList(view.width);
    this.sketch = heap.allocate(view.matrix.stride / 4);
  }

  /** Multiplies a vector of the view with the `count` positions that are listed on the heap. */
  multiply(vector: number, positions: number, count: number): void {
    const { products, sketch } = this;
    const { matrix, rows, rootWeights, replicate } = this.view;
    const { f64, i16 } = heap;
    let sum = 0;
    let squares = 0;
    for (let i = 0; i < rows.length; i++) {
      const weighted = rootWeights[i] * f64[vector + i];
      sum += weighted;
      squares += weighted * weighted;
    }
    const norm = Math.sqrt(squares);
    const toSketch = norm > 0 ? SKETCH_NORM / norm : 0;
    for (let i = 0; i < rows.length; i++)
      i16[4 * sketch + rows[i]] = toInt16(rootWeights[i] * f64[vector + i] * toSketch);
    tilesOf(matrix).sketch.visitListed(positions, count, replicate.columns, (list, first, size) => {
      kernels.sketchDots(list, size, sketch, matrix.stride, products + (first >> 1));
    });
    this.sum = sum;
    this.unit = (norm * Math.sqrt(matrix.n)) / SKETCH_NORM ** 2;
    // Rounding moves each of the two vectors by at most √n/2.
    this.error = this.unit * (SKETCH_NORM * Math.sqrt(matrix.n) + matrix.n / 4);
  }
}
