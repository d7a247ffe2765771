import { addProduct, at, listed, sumLanes, total } from './simd';

export function dot(left: u32, right: u32, length: u32): f64 {
  const a = at(left);
  const b = at(right);
  let low = f64x2.splat(0);
  let high = low;
  for (let i: usize = 0; i < at(length & ~3); i += 32) {
    low = addProduct(low, v128.load(a + i), v128.load(b + i));
    high = addProduct(high, v128.load(a + i, 16), v128.load(b + i, 16));
  }
  let sum = total(f64x2.add(low, high));
  for (let i = at(length & ~3); i < at(length); i += 8) sum += load<f64>(a + i) * load<f64>(b + i);
  return sum;
}

export function addScaled(base: u32, factor: f64, vector: u32, length: u32, out: u32): void {
  const factors = f64x2.splat(factor);
  for (let i: usize = 0; i < at(length); i += 16) {
    v128.store(at(out) + i, addProduct(v128.load(at(base) + i), factors, v128.load(at(vector) + i)));
  }
}

// Vectors go four at a time, to share loads. A short last group repeats its last vector, so every
// vector is summed in the same order wherever it stands, and equal vectors give equal results.

export function dots(list: u32, count: u32, vector: u32, length: u32, out: u32): void {
  const v = at(vector);
  const end = at(length);
  for (let c: u32 = 0; c < count; c += 4) {
    const x0 = listed(list, c);
    const x1 = listed(list, min(c + 1, count - 1));
    const x2 = listed(list, min(c + 2, count - 1));
    const x3 = listed(list, min(c + 3, count - 1));
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let i: usize = 0; i < end; i += 32) {
      const a = v128.load(v + i);
      const b = v128.load(v + i, 16);
      s0 = f64x2.add(s0, addProduct(f64x2.mul(a, v128.load(x0 + i)), b, v128.load(x0 + i, 16)));
      s1 = f64x2.add(s1, addProduct(f64x2.mul(a, v128.load(x1 + i)), b, v128.load(x1 + i, 16)));
      s2 = f64x2.add(s2, addProduct(f64x2.mul(a, v128.load(x2 + i)), b, v128.load(x2 + i, 16)));
      s3 = f64x2.add(s3, addProduct(f64x2.mul(a, v128.load(x3 + i)), b, v128.load(x3 + i, 16)));
    }
    v128.store(at(out + c), sumLanes(s0, s1));
    v128.store(at(out + c), sumLanes(s2, s3), 16);
  }
}

export function sketchDots(list: u32, count: u32, vector: u32, length: u32, out: u32): void {
  const v = at(vector);
  const end = (length as usize) << 1;
  for (let c: u32 = 0; c < count; c += 4) {
    const x0 = listed(list, c);
    const x1 = listed(list, min(c + 1, count - 1));
    const x2 = listed(list, min(c + 2, count - 1));
    const x3 = listed(list, min(c + 3, count - 1));
    let s0 = i32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let i: usize = 0; i < end; i += 16) {
      const a = v128.load(v + i);
      s0 = i32x4.add(s0, i32x4.dot_i16x8_s(a, v128.load(x0 + i)));
      s1 = i32x4.add(s1, i32x4.dot_i16x8_s(a, v128.load(x1 + i)));
      s2 = i32x4.add(s2, i32x4.dot_i16x8_s(a, v128.load(x2 + i)));
      s3 = i32x4.add(s3, i32x4.dot_i16x8_s(a, v128.load(x3 + i)));
    }
    const low = i32x4.add(v128.shuffle<i32>(s0, s1, 0, 4, 1, 5), v128.shuffle<i32>(s0, s1, 2, 6, 3, 7));
    const high = i32x4.add(v128.shuffle<i32>(s2, s3, 0, 4, 1, 5), v128.shuffle<i32>(s2, s3, 2, 6, 3, 7));
    const sums = i32x4.add(v128.shuffle<i64>(low, high, 0, 2), v128.shuffle<i64>(low, high, 1, 3));
    v128.store(at(out) + ((c as usize) << 2), sums);
  }
}

export function combine(list: u32, count: u32, factors: u32, length: u32, out: u32): void {
  const y = at(out);
  const end = at(length);
  for (let c: u32 = 0; c < count; c += 4) {
    const x0 = listed(list, c);
    const x1 = listed(list, min(c + 1, count - 1));
    const x2 = listed(list, min(c + 2, count - 1));
    const x3 = listed(list, min(c + 3, count - 1));
    const f0 = v128.load64_splat(at(factors + c));
    const f1 = f64x2.splat(c + 1 < count ? load<f64>(at(factors + c + 1)) : 0);
    const f2 = f64x2.splat(c + 2 < count ? load<f64>(at(factors + c + 2)) : 0);
    const f3 = f64x2.splat(c + 3 < count ? load<f64>(at(factors + c + 3)) : 0);
    for (let i: usize = 0; i < end; i += 32) {
      const a = addProduct(f64x2.mul(f0, v128.load(x0 + i)), f1, v128.load(x1 + i));
      const b = addProduct(f64x2.mul(f2, v128.load(x2 + i)), f3, v128.load(x3 + i));
      v128.store(y + i, f64x2.add(v128.load(y + i), f64x2.add(a, b)));
      const d = addProduct(f64x2.mul(f0, v128.load(x0 + i, 16)), f1, v128.load(x1 + i, 16));
      const e = addProduct(f64x2.mul(f2, v128.load(x2 + i, 16)), f3, v128.load(x3 + i, 16));
      v128.store(y + i, f64x2.add(v128.load(y + i, 16), f64x2.add(d, e)), 16);
    }
  }
}

export function addOuter(left: u32, right: u32, count: u32, size: u32, out: u32, stride: u32, lower: bool): void {
  for (let row: u32 = 0; row < size; row += 4) {
    const columns = lower ? row + 4 : size;
    for (let column: u32 = 0; column < columns; column += 4) {
      const out0 = at(out + row * stride + column);
      const out1 = out0 + at(stride);
      const out2 = out1 + at(stride);
      const out3 = out2 + at(stride);
      let s00 = v128.load(out0);
      let s01 = v128.load(out0, 16);
      let s10 = v128.load(out1);
      let s11 = v128.load(out1, 16);
      let s20 = v128.load(out2);
      let s21 = v128.load(out2, 16);
      let s30 = v128.load(out3);
      let s31 = v128.load(out3, 16);
      for (let c: u32 = 0; c < count; c++) {
        const a = listed(left, c) + at(row);
        const b = listed(right, c) + at(column);
        const b0 = v128.load(b);
        const b1 = v128.load(b, 16);
        let factor = v128.load64_splat(a);
        s00 = addProduct(s00, factor, b0);
        s01 = addProduct(s01, factor, b1);
        factor = v128.load64_splat(a, 8);
        s10 = addProduct(s10, factor, b0);
        s11 = addProduct(s11, factor, b1);
        factor = v128.load64_splat(a, 16);
        s20 = addProduct(s20, factor, b0);
        s21 = addProduct(s21, factor, b1);
        factor = v128.load64_splat(a, 24);
        s30 = addProduct(s30, factor, b0);
        s31 = addProduct(s31, factor, b1);
      }
      v128.store(out0, s00);
      v128.store(out0, s01, 16);
      v128.store(out1, s10);
      v128.store(out1, s11, 16);
      v128.store(out2, s20);
      v128.store(out2, s21, 16);
      v128.store(out3, s30);
      v128.store(out3, s31, 16);
    }
  }
}

export function moments(list: u32, count: u32, weights: u32, length: u32, out: u32): void {
  const w = at(weights);
  const end = at(length);
  for (let c: u32 = 0; c < count; c++) {
    const x = listed(list, c);
    let low = f64x2.splat(0);
    let high = low;
    for (let i: usize = 0; i < end; i += 32) {
      low = addProduct(low, v128.load(w + i), v128.load(x + i));
      high = addProduct(high, v128.load(w + i, 16), v128.load(x + i, 16));
    }
    const mean = f64x2.splat(total(f64x2.add(low, high)));
    low = f64x2.splat(0);
    high = low;
    for (let i: usize = 0; i < end; i += 32) {
      const a = f64x2.sub(v128.load(x + i), mean);
      const b = f64x2.sub(v128.load(x + i, 16), mean);
      low = addProduct(low, v128.load(w + i), f64x2.mul(a, a));
      high = addProduct(high, v128.load(w + i, 16), f64x2.mul(b, b));
    }
    v128.store(at(out + 2 * c), f64x2.replace_lane(mean, 1, total(f64x2.add(low, high))));
  }
}
