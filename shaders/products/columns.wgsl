// PRODUCTS ← Xᵀ·multiplier, one thread to a column. For views that pick their own columns, and
// for batches too small to fill a tile.

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  enter(id.y, id.y);
  if isBound(id.x) { scalars[tableAt(PRODUCTS, id.x)] = columnProduct(id.x); }
}
