// Gram += Σ √w·z·zᵀ·√w / c over the bound columns at positions from 4·firstStep up to 4·endStep,
// where c is a column's share of the ridge penalty. Both sides' items are the rows, and the depth
// is the columns. The host clears the matrix first.

fn loadQuad(position: u32, rowQuad: u32) -> vec4f {
  if rowQuad >= job.quads || position >= 4u * job.endStep || !isBound(position) { return vec4f(); }
  let scale = inverseNormOf(position) * spreadOf(position) * inverseSqrt(penaltyFactorOf(position));
  return (x[columnStart(position) + rowQuad] - centreOf(position)) * scale;
}

fn loadBlock(side: u32, rowQuad: u32, depthQuad: u32) -> mat4x4f {
  let position = 4u * depthQuad;
  return mat4x4f(
    loadQuad(position, rowQuad),
    loadQuad(position + 1u, rowQuad),
    loadQuad(position + 2u, rowQuad),
    loadQuad(position + 3u, rowQuad),
  );
}

fn storeQuad(leftQuad: u32, row: u32, sums: vec4f) {
  if leftQuad >= job.quads || row >= 4u * job.quads { return; }
  let weighted = sums * sqrt(inputQuad(view.weights, leftQuad) * inputValue(view.weights + row));
  for (var lane = 0u; lane < 4u; lane++) { scalars[gramAt(row, 4u * leftQuad + lane)] += weighted[lane]; }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  thread = index;
  enter(group.z, group.z);
  multiplyTile(group.xy, job.firstStep, job.endStep);
}
