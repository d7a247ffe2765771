import { addProduct, at, total } from './simd';

export function standardise(
  column: u32,
  n: u32,
  length: u32,
  rounding: f64,
  sketch: u32,
  sketchScale: f64,
  out: u32,
): void {
  const x = at(column);
  const end = at(length);
  // Measuring from the first value is exact for a small spread around a huge mean. Padding
  // repeats it, and so adds nothing.
  const origin = f64x2.splat(load<f64>(x));
  for (let i = n; i < length; i++) store<f64>(x + at(i), load<f64>(x));
  let sums = f64x2.splat(0);
  let sizes = sums;
  for (let i: usize = 0; i < end; i += 32) {
    const a = f64x2.sub(v128.load(x + i), origin);
    const b = f64x2.sub(v128.load(x + i, 16), origin);
    sums = f64x2.add(sums, f64x2.add(a, b));
    sizes = f64x2.add(sizes, f64x2.add(f64x2.abs(a), f64x2.abs(b)));
  }
  const shift = total(sums) / n;
  const size = total(sizes);
  const constant = size <= rounding * n * abs(load<f64>(x));
  store<f64>(at(out), load<f64>(x) + shift);

  // Dividing by `size` first keeps the squares from overflowing or vanishing.
  const shifts = f64x2.splat(shift);
  const shrink = f64x2.splat(constant ? 0 : 1 / size);
  for (let i: usize = 0; i < end; i += 16) {
    v128.store(x + i, f64x2.mul(f64x2.sub(f64x2.sub(v128.load(x + i), origin), shifts), shrink));
  }
  for (let i = n; i < length; i++) store<f64>(x + at(i), 0);
  let squares = f64x2.splat(0);
  for (let i: usize = 0; i < end; i += 32) {
    const a = v128.load(x + i);
    const b = v128.load(x + i, 16);
    squares = f64x2.add(squares, addProduct(f64x2.mul(a, a), b, b));
  }
  const stretch = constant ? 0 : sqrt(n / total(squares));
  store<f64>(at(out), constant ? 0 : size / stretch, 8);

  const stretches = f64x2.splat(stretch);
  const toSketch = f64x2.splat(sketchScale);
  // Adding 1.5·2⁵² leaves the nearest integer in a double's lowest bits.
  const rounder = f64x2.splat(6755399441055744);
  for (let i: usize = 0; i < end; i += 32) {
    const a = f64x2.mul(v128.load(x + i), stretches);
    const b = f64x2.mul(v128.load(x + i, 16), stretches);
    v128.store(x + i, a);
    v128.store(x + i, b, 16);
    const rounded = v128.shuffle<i16>(
      addProduct(rounder, a, toSketch),
      addProduct(rounder, b, toSketch),
      0,
      4,
      8,
      12,
      0,
      4,
      8,
      12,
    );
    v128.store64_lane(at(sketch) + (i >> 2), rounded, 0);
  }
}
