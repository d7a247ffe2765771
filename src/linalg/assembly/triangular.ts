import { addProduct, at, total } from './simd';

// R is upper triangular and row-major. Both solves take four rows at a time: a small scalar
// triangle, and a vector pass over the rest. Entries past `size` may be stale but must be finite.

function get(row: usize, column: u32): f64 {
  return load<f64>(row + at(column));
}

export function solveTransposed(factor: u32, stride: u32, size: u32, vector: u32): void {
  const x = at(vector);
  let i: u32 = 0;
  for (; i + 4 <= size; i += 4) {
    const r0 = at(factor + i * stride);
    const r1 = r0 + at(stride);
    const r2 = r1 + at(stride);
    const r3 = r2 + at(stride);
    // Reciprocals do not wait for the previous unknown, as a division would.
    const z0 = get(x, i) * (1 / get(r0, i));
    const z1 = (get(x, i + 1) - z0 * get(r0, i + 1)) * (1 / get(r1, i + 1));
    const z2 = (get(x, i + 2) - z0 * get(r0, i + 2) - z1 * get(r1, i + 2)) * (1 / get(r2, i + 2));
    const z3 = (get(x, i + 3) - z0 * get(r0, i + 3) - z1 * get(r1, i + 3) - z2 * get(r2, i + 3)) * (1 / get(r3, i + 3));
    v128.store(x + at(i), f64x2(z0, z1));
    v128.store(x + at(i), f64x2(z2, z3), 16);
    const f0 = f64x2.splat(z0);
    const f1 = f64x2.splat(z1);
    const f2 = f64x2.splat(z2);
    const f3 = f64x2.splat(z3);
    for (let j = at(i + 4); j < at(size); j += 16) {
      const a = addProduct(f64x2.mul(f0, v128.load(r0 + j)), f1, v128.load(r1 + j));
      const b = addProduct(f64x2.mul(f2, v128.load(r2 + j)), f3, v128.load(r3 + j));
      v128.store(x + j, f64x2.sub(v128.load(x + j), f64x2.add(a, b)));
    }
  }
  for (; i < size; i++) {
    const row = at(factor + i * stride);
    const z = get(x, i) / get(row, i);
    store<f64>(x + at(i), z);
    for (let j = i + 1; j < size; j++) store<f64>(x + at(j), get(x, j) - z * get(row, j));
  }
}

export function solveUpper(factor: u32, stride: u32, size: u32, vector: u32): void {
  const x = at(vector);
  store<f64>(x + at(size), 0);
  let i = size;
  while (i & 3) {
    i--;
    const row = at(factor + i * stride);
    let z = get(x, i);
    for (let j = i + 1; j < size; j++) z -= get(row, j) * get(x, j);
    store<f64>(x + at(i), z / get(row, i));
  }
  while (i > 0) {
    i -= 4;
    const r0 = at(factor + i * stride);
    const r1 = r0 + at(stride);
    const r2 = r1 + at(stride);
    const r3 = r2 + at(stride);
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    // From the far end, so that the unknowns found last are needed last.
    for (let j = at((size + 1) & ~1); j > at(i + 4); ) {
      j -= 16;
      const known = v128.load(x + j);
      s0 = addProduct(s0, known, v128.load(r0 + j));
      s1 = addProduct(s1, known, v128.load(r1 + j));
      s2 = addProduct(s2, known, v128.load(r2 + j));
      s3 = addProduct(s3, known, v128.load(r3 + j));
    }
    const z3 = (get(x, i + 3) - total(s3)) * (1 / get(r3, i + 3));
    const z2 = (get(x, i + 2) - total(s2) - z3 * get(r2, i + 3)) * (1 / get(r2, i + 2));
    const z1 = (get(x, i + 1) - total(s1) - z3 * get(r1, i + 3) - z2 * get(r1, i + 2)) * (1 / get(r1, i + 1));
    const z0 =
      (get(x, i) - total(s0) - z3 * get(r0, i + 3) - z2 * get(r0, i + 2) - z1 * get(r0, i + 1)) * (1 / get(r0, i));
    v128.store(x + at(i), f64x2(z0, z1));
    v128.store(x + at(i), f64x2(z2, z3), 16);
  }
}

export function removeColumn(factor: u32, stride: u32, size: u32, column: u32): void {
  const last = at(size - 1);
  for (let i: u32 = 0; i <= column; i++) {
    const row = at(factor + i * stride);
    for (let j = at(column); j < last; j += 16) v128.store(row + j, v128.load(row + j, 8));
  }
  // Each later row now has one entry below the diagonal. A Givens rotation removes it as the row shifts left.
  for (let i = column; i + 1 < size; i++) {
    const upper = at(factor + i * stride);
    const lower = upper + at(stride);
    const a = get(upper, i);
    const b = get(lower, i + 1);
    const inverseNorm = 1 / sqrt(a * a + b * b);
    const cosine = f64x2.splat(a * inverseNorm);
    const sine = f64x2.splat(b * inverseNorm);
    for (let j = at(i); j < last; j += 16) {
      const u = v128.load(upper + j);
      const l = v128.load(lower + j, 8);
      v128.store(upper + j, addProduct(f64x2.mul(cosine, u), sine, l));
      v128.store(lower + j, f64x2.sub(f64x2.mul(cosine, l), f64x2.mul(sine, u)));
    }
  }
}
