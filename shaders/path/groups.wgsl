// The group lasso's side of a path. Its penalty is l1·Σ weight·‖block‖, where a group's block holds
// its coefficients on an orthonormal basis. Entry g of the MERITS table and of the penalty factors
// belongs to group g. Groups never leave the working set, so a block's slots stay side by side.

fn rankOf(group: u32) -> u32 {
  return inputs[view.groupRanks + group];
}

fn sizeOf(group: u32) -> u32 {
  return inputs[view.groupStarts + group + 1u] - inputs[view.groupStarts + group];
}

fn memberOf(group: u32, member: u32) -> u32 {
  return inputs[view.groupPositions + inputs[view.groupStarts + group] + member];
}

// The share of a group's column in one of its basis vectors.
fn mapOf(group: u32, vector: u32, member: u32) -> f32 {
  return inputValue(view.maps + inputs[view.mapStarts + group] + vector * sizeOf(group) + member);
}

fn mayEnter(group: u32) -> bool {
  return group < view.groupCount && rankOf(group) > 0u;
}

fn gradientSize(path: Path, group: u32) -> f32 {
  var squares = 0.0;
  for (var vector = 0u; vector < rankOf(group); vector++) {
    var gradient = 0.0;
    for (var member = 0u; member < sizeOf(group); member++) {
      gradient += mapOf(group, vector, member) * columnGradient(path, memberOf(group, member));
    }
    squares += gradient * gradient;
  }
  return sqrt(squares);
}

// A group's columns may lie in several of the design's buffers, which are bound in order.
fn gatherQuad(slot: u32, quad: u32) {
  let entry = slots[slotAt(slot)];
  var sum = vec4f();
  if job.firstColumn > 0u { sum = vectors[slotColumnAt(slot, quad)]; }
  for (var member = 0u; member < sizeOf(entry.position); member++) {
    let position = memberOf(entry.position, member);
    if isBound(position) { sum += mapOf(entry.position, slot - entry.blockStart, member) * viewQuad(position, quad); }
  }
  vectors[slotColumnAt(slot, quad)] = sum;
}

// Appends the strongest of the `above` groups whose pull is above `threshold`, as many as fit.
// Returns how many slots it filled.
fn admit(path: ptr<function, Path>, threshold: f32, above: u32) -> u32 {
  if above == 0u { return 0u; }
  let wanted = min(above, quotaFor((*path).size) / 2u);
  let pick = pickLargest(bitcast<i32>(threshold), above, wanted);
  if pick.rank < wanted { listed[pick.rank] = rankOf(pick.position); }
  workgroupBarrier();
  var end = (*path).size;
  if pick.rank < wanted {
    var start = (*path).size;
    for (var stronger = 0u; stronger < pick.rank; stronger++) { start += listed[stronger]; }
    let rank = listed[pick.rank];
    if start + rank <= job.capacity {
      end = start + rank;
      let entry = Slot(pick.position, 0.0, 0.0, 0.0, penaltyFactorOf(pick.position), 1.0, 1u, 0u, start, rank);
      for (var slot = start; slot < end; slot++) { slots[slotAt(slot)] = entry; }
      scalars[tableAt(MERITS, pick.position)] = CLOSED;
    }
  }
  storageBarrier();
  let filled = u32(reduceLargest(f32(end))) - (*path).size;
  (*path).size += filled;
  return filled;
}
