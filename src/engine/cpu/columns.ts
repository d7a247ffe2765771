/** The design's columns as ordinary arrays, for the small f64 algebra that procedures do themselves. */
import { columnOf, type Matrix } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { STANDARD_SCALING } from '../problem.ts';
import { tilesOf } from './tiles.ts';
import { View } from './view.ts';

/** Some rows of a vector, less their mean. */
export function centredAt(values: ArrayLike<number>, rows: ArrayLike<number>): Float64Array {
  const { length } = rows;
  const centred = new Float64Array(length);
  // Measuring from one of the values is exact for a small spread around a huge mean, and for none.
  const origin = values[rows[0]];
  let sum = 0;
  for (let i = 0; i < length; i++) {
    centred[i] = values[rows[i]] - origin;
    sum += centred[i];
  }
  for (let i = 0; i < length; i++) centred[i] -= sum / length;
  return centred;
}

/** Some rows of some standardised columns, centred afresh. */
export function centredColumns(matrix: Matrix, columns: readonly number[], rows: ArrayLike<number>): Float64Array[] {
  return columns.map((column) => centredAt(columnOf(matrix, column), rows));
}

/**
 * Centres `columns` on the ascending `rows` and scales them to norm 1. Returns the norms that they had, 0 if constant
 * there, and their products with each of `vectors`, which must be centred on the same rows.
 */
export function correlator(matrix: Matrix, rows: Uint32Array, columns: Uint32Array, vectors: Float64Array[]) {
  tilesOf(matrix);
  return heap.scoped(() => {
    const weights = new Float64Array(matrix.n);
    for (const row of rows) weights[row] = 1 / rows.length;
    const view = new View(matrix, { y: weights, weights, columns }, STANDARD_SCALING);
    const norms = new Float64Array(columns.length);
    for (let k = 0; k < norms.length; k++) norms[k] = view.norm(k) * Math.sqrt(rows.length);
    return { norms, products: view.productsOfEach(vectors.map((vector) => heap.copyOf(vector))) };
  });
}
