import { addProduct, at } from './simd';

// Both routines list the entries above a threshold without a branch, which would often be mispredicted.

export function raiseBounds(
  bounds: u32,
  slopes: u32,
  count: u32,
  shrink: f64,
  drift: f64,
  threshold: f64,
  out: u32,
): u32 {
  const shrinks = f64x2.splat(shrink);
  const drifts = f64x2.splat(drift);
  const thresholds = f64x2.splat(threshold);
  let next = at(out);
  for (let j: u32 = 0; j < count; j += 2) {
    const raised = addProduct(f64x2.mul(shrinks, v128.load(at(bounds + j))), drifts, v128.load(at(slopes + j)));
    v128.store(at(bounds + j), raised);
    const above = i64x2.bitmask(f64x2.gt(raised, thresholds));
    store<u32>(next, j);
    next += (above & 1) << 2;
    store<u32>(next, j + 1);
    next += (above & 2) << 1;
  }
  return ((next - at(out)) >> 2) as u32;
}

export function resetBounds(
  bounds: u32,
  gains: u32,
  offsets: u32,
  entries: u32,
  products: u32,
  count: u32,
  unit: f64,
  shift: f64,
  error: f64,
  threshold: f64,
): u32 {
  let next = at(entries);
  for (let c: usize = 0; c < (count as usize) << 2; c += 4) {
    const j = load<u32>(at(entries) + c);
    const product = (load<i32>(at(products) + c) as f64) * unit - shift * load<f64>(at(offsets + j));
    const bound = (abs(product) + error) * load<f64>(at(gains + j));
    store<f64>(at(bounds + j), bound);
    store<u32>(next, j);
    next += ((bound > threshold) as usize) << 2;
  }
  return ((next - at(entries)) >> 2) as u32;
}
