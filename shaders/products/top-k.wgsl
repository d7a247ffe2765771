// Ranks a view's scores, which are its PRODUCTS over the columns' norms. One workgroup takes one replicate.
// Output: the status, then the `capacity` best positions, then their scores.

fn scoreOf(position: u32) -> f32 {
  return scalars[tableAt(PRODUCTS, position)] * inverseNormOf(position);
}

@compute @workgroup_size(THREADS)
fn main(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  let replicate = group.x;
  enter(replicate, replicate);
  var unresolved = 0.0;
  for (var position = thread; position < view.width; position += THREADS) {
    // Clearing the sign bit by hand also turns −0 into 0.
    scalars[tableAt(MERITS, position)] = bitcast<f32>(bitcast<u32>(scoreOf(position)) & 0x7fffffffu);
    unresolved += f32(inverseNormOf(position) == UNRESOLVED);
  }
  let failed = reduceSum(unresolved) > 0.0;
  if thread == 0u && output[outputStart] == RUNNING { output[outputStart] = select(DONE, NEEDS_F64, failed); }

  let width = replicates[replicate].width;
  let keep = min(job.capacity, width);
  for (var ranked = 0u; ranked < keep; ranked += THREADS) {
    let wanted = min(keep - ranked, THREADS);
    let pick = pickLargest(-1, width - ranked, wanted);
    if pick.rank < wanted {
      let at = outputStart + 1u + ranked + pick.rank;
      output[at] = pick.position;
      output[at + job.capacity] = bitcast<u32>(scoreOf(pick.position));
      scalars[tableAt(MERITS, pick.position)] = -1.0;
    }
    synchronise();
  }
}
