// PRODUCTS ← Xᵀ·multiplier for all replicates at once, as one tiled product. Views must have every
// column. The left items are the bound columns, the right ones the replicates, the depth the rows.

fn loadQuad(side: u32, item: u32, depthQuad: u32) -> vec4f {
  if depthQuad >= job.quads { return vec4f(); }
  // Items past the end repeat the last one. Their sums are never stored.
  if side == 0u { return x[min(item, job.endColumn - job.firstColumn - 1u) * job.quads + depthQuad]; }
  return vectors[min(item, job.endReplicate - 1u) * job.vectorStride + depthQuad];
}

fn loadBlock(side: u32, itemQuad: u32, depthQuad: u32) -> mat4x4f {
  let item = 4u * itemQuad;
  return transpose(mat4x4f(
    loadQuad(side, item, depthQuad),
    loadQuad(side, item + 1u, depthQuad),
    loadQuad(side, item + 2u, depthQuad),
    loadQuad(side, item + 3u, depthQuad),
  ));
}

fn storeQuad(leftQuad: u32, replicate: u32, sums: vec4f) {
  if replicate >= job.endReplicate { return; }
  place = replicate;
  for (var lane = 0u; lane < 4u; lane++) {
    let column = job.firstColumn + 4u * leftQuad + lane;
    if column < job.endColumn { scalars[tableAt(PRODUCTS, column)] = sums[lane]; }
  }
}

// Replicates vary fastest, so that workgroups running together share their columns in the cache.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  thread = index;
  multiplyTile(group.yx, 0u, job.quads);
}
