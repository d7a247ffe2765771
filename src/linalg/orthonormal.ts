import { heap } from './heap.ts';
import { kernels } from './kernels.ts';

/** A vector with less than this share of its norm outside the span of the others is dependent on them. */
const DEPENDENT = 1e-7;

/**
 * Factors A = QR by Gram–Schmidt, each projection done twice. Q takes the place of A's first vectors,
 * which lie side by side on the heap. Returns R by rows; there are as many as A's rank.
 */
function factor(
  { first, list }: { first: number; list: number },
  count: number,
  length: number,
  dependent: number,
): number[][] {
  const along = heap.reserve(count);
  const { f64 } = heap;
  const rows: number[][] = [];
  for (let c = 0; c < count; c++) {
    const vector = first + c * length;
    const before = kernels.dot(vector, vector, length);
    for (let pass = 0; pass < 2; pass++) {
      kernels.dots(list, rows.length, vector, length, along);
      for (let k = 0; k < rows.length; k++) {
        rows[k][c] += f64[along + k];
        f64[along + k] *= -1;
      }
      kernels.combine(list, rows.length, along, length, vector);
    }
    const norm = Math.sqrt(kernels.dot(vector, vector, length));
    if (norm * norm <= dependent ** 2 * before) continue;
    const unit = first + rows.length * length;
    for (let i = 0; i < length; i++) f64[unit + i] = f64[vector + i] / norm;
    rows.push(new Array<number>(count).fill(0));
    rows[rows.length - 1][c] = norm;
  }
  return rows;
}

/**
 * The columns of the matrix T of least norm for which A·T is an orthonormal basis of A's span.
 * `load` writes A's column c, of `length` values, to the heap. Least norm means that dependent
 * columns share their weight, whatever their order.
 */
export function orthonormalisingMap(count: number, length: number, load: (c: number, out: number) => void): number[][] {
  return heap.scoped(() => {
    const columns = heap.allocateVectors(count, length);
    for (let c = 0; c < count; c++) load(c, columns.first + c * length);
    const r = factor(columns, count, length, DEPENDENT);

    // T is the pseudo-inverse of R. With Rᵀ = P·U, that is P·U⁻ᵀ.
    const padded = (count + 3) & ~3;
    const p = heap.allocateVectors(r.length, padded);
    for (const [k, row] of r.entries()) heap.f64.set(row, p.first + k * padded);
    const u = factor(p, r.length, padded, 0);
    const map: number[][] = new Array(u.length);
    for (let k = u.length - 1; k >= 0; k--) {
      const column = new Array<number>(count);
      for (let j = 0; j < count; j++) {
        let value = heap.f64[p.first + k * padded + j];
        for (let later = k + 1; later < u.length; later++) value -= u[k][later] * map[later][j];
        column[j] = value / u[k][k];
      }
      map[k] = column;
    }
    return map;
  });
}
