import { addProduct, at, listed, sumLanes } from './simd';

/** Rows taken at a time, so that the vectors in use stay in the cache. */
const BAND: usize = 512 << 3;

function addPair(out: usize, a: v128, b: v128): void {
  v128.store(out, f64x2.add(v128.load(out), sumLanes(a, b)));
}

// Blocks of 4 × 2 products fill the registers. Vectors past the end repeat the last one.
export function addGram(list: u32, count: u32, length: u32, out: u32, stride: u32): void {
  const last = count - 1;
  for (let start: usize = 0; start < at(length); start += BAND) {
    const end = min(start + BAND, at(length));
    for (let row: u32 = 0; row < count; row += 4) {
      const x0 = listed(list, row);
      const x1 = listed(list, min(row + 1, last));
      const x2 = listed(list, min(row + 2, last));
      const x3 = listed(list, min(row + 3, last));
      for (let column: u32 = 0; column < row + 4; column += 2) {
        const y0 = listed(list, min(column, last));
        const y1 = listed(list, min(column + 1, last));
        let s00 = f64x2.splat(0);
        let s01 = s00;
        let s10 = s00;
        let s11 = s00;
        let s20 = s00;
        let s21 = s00;
        let s30 = s00;
        let s31 = s00;
        for (let i = start; i < end; i += 16) {
          const a = v128.load(y0 + i);
          const b = v128.load(y1 + i);
          let x = v128.load(x0 + i);
          s00 = addProduct(s00, x, a);
          s01 = addProduct(s01, x, b);
          x = v128.load(x1 + i);
          s10 = addProduct(s10, x, a);
          s11 = addProduct(s11, x, b);
          x = v128.load(x2 + i);
          s20 = addProduct(s20, x, a);
          s21 = addProduct(s21, x, b);
          x = v128.load(x3 + i);
          s30 = addProduct(s30, x, a);
          s31 = addProduct(s31, x, b);
        }
        const corner = at(out + row * stride + column);
        addPair(corner, s00, s01);
        addPair(corner + at(stride), s10, s11);
        addPair(corner + at(2 * stride), s20, s21);
        addPair(corner + at(3 * stride), s30, s31);
      }
    }
  }
}

export function reweight(column: u32, roots: u32, ones: u32, length: u32, share: f64, out: u32): void {
  const x = at(column);
  let sum = f64x2.splat(0);
  for (let i: usize = 0; i < at(length); i += 16) {
    const value = f64x2.mul(v128.load(x + i), v128.load(at(roots) + i));
    v128.store(x + i, value);
    sum = addProduct(sum, value, v128.load(at(ones) + i));
  }
  const centre = f64x2.mul(sumLanes(sum, sum), f64x2.splat(share));
  sum = f64x2.splat(0);
  for (let i: usize = 0; i < at(length); i += 16) {
    const value = f64x2.sub(v128.load(x + i), f64x2.mul(centre, v128.load(at(ones) + i)));
    v128.store(x + i, value);
    sum = addProduct(sum, value, value);
  }
  v128.store(at(out), v128.shuffle<f64>(centre, sumLanes(sum, sum), 0, 2));
}
