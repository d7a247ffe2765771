/** The rows of the ridge estimator: zⱼ = (XXᵀ + I)⁻¹xⱼ, for standardised columns. */
import { columnOf } from '../data/matrix.ts';
import { mapOnHeap, tilesOf } from '../engine/cpu/tiles.ts';
import type { Task } from '../engine/threads/pool.ts';
import { Cholesky } from '../linalg/cholesky.ts';
import { heap } from '../linalg/heap.ts';
import { kernels } from '../linalg/kernels.ts';

/** Σ xⱼxⱼᵀ over each list of columns. Only its lower triangle holds, with `stride` values a row. */
export const rowGramTask: Task<null, Uint32Array, Float64Array> = {
  name: 'row gram',
  run: (matrix, _, lists) =>
    mapOnHeap(matrix, lists, (columns) => {
      const { stride } = matrix;
      const gram = heap.allocate(stride * stride);
      tilesOf(matrix).exact.visit(columns, (list, _first, count) => {
        // A panel this narrow stays in the cache.
        for (let done = 0; done < count; done += 48) {
          kernels.addOuter(list + done / 2, list + done / 2, Math.min(48, count - done), stride, gram, stride, 1);
        }
      });
      return heap.f64.slice(gram, gram + stride * stride);
    }),
};

/** For each list of columns, their directions one after another. */
export const ridgeDirectionsTask: Task<{ gram: Float64Array }, Uint32Array, Float64Array> = {
  name: 'ridge directions',
  run: (matrix, { gram }, lists) =>
    mapOnHeap(matrix, lists, (columns) => {
      const { n, stride } = matrix;
      const factor = new Cholesky(n);
      const work = heap.allocate(stride);
      for (let i = 0; i < n; i++) {
        heap.f64.set(gram.subarray(i * stride, i * stride + i), work);
        factor.append(work, factor.pivot(work, gram[i * stride + i] + 1));
      }
      const directions = new Float64Array(columns.length * n);
      for (const [k, column] of columns.entries()) {
        heap.f64.set(columnOf(matrix, column), work);
        factor.solve(work);
        directions.set(heap.f64.subarray(work, work + n), k * n);
      }
      return directions;
    }),
};
