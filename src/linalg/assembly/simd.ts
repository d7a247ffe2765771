/** The byte address of a heap index, which counts f64 values. */
export function at(index: u32): usize {
  return (index as usize) << 3;
}

/** The byte address of the vector that a list names at `position`. */
export function listed(list: u32, position: u32): usize {
  return at(load<u32>(at(list) + ((position as usize) << 2)));
}

/** sum + a·b */
export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

/** The sum of the lanes of `a`, and that of `b`. */
export function sumLanes(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

export function total(a: v128): f64 {
  return f64x2.extract_lane(a, 0) + f64x2.extract_lane(a, 1);
}
