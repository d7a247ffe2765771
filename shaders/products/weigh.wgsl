// Sets each place's multiplier to its weighted response, so that products become correlations.

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  enter(id.y, id.y);
  if id.x < job.quads { vectors[multiplierAt(id.x)] = inputQuad(view.weights, id.x) * inputQuad(view.response, id.x); }
}
