// One workgroup follows one elastic-net path, minimising at each *level* (λ over the response's scale)
//
//   ½‖y − Z·b‖² + Σ (l1·aⱼ·|bⱼ| + ½·l2·cⱼ·bⱼ²),   l1 = α·level,   l2 = (1 − α)·level,
//
// under the view's weights, where a = penalty factor / spread and c = a / spread. It works in rounds:
//   scan    measure each variable's *pull*, |gradient| / a, into the MERITS table
//   review  if no pull is above l1, record the fit and go to the next level; admit strong variables
//   solve   minimise over the working set, and update the residual
//
// What depends on the penalty is in variables.wgsl and minimise.wgsl, or else, for a group lasso,
// in groups.wgsl and group-minimise.wgsl. What depends on the loss is in squared-loss.wgsl, or else,
// for two classes, in logistic-loss.wgsl.

// One variable of the working set.
struct Slot {
  // NONE if the slot is free.
  position: u32,
  beta: f32,
  // The coefficient at the level before.
  earlierBeta: f32,
  gradient: f32,
  l1Weight: f32,
  spread: f32,
  // 1 from its admission until its column and Gram row are in place.
  fresh: u32,
  // 1 if it is one of the replicate's true actives.
  isTrue: u32,
  // A group lasso's slots are basis vectors, and `position` is their group's index. A group's slots
  // are the `blockSize` from `blockStart`.
  blockStart: u32,
  blockSize: u32,
}

// Every field is uniform across the workgroup.
struct Path {
  replicate: u32,
  status: u32,
  // Fits recorded, and rounds since the level last changed.
  step: u32,
  rounds: u32,
  // One more than the highest slot ever used.
  size: u32,
  // Negative until the unpenalised variables are fitted; then the largest pull at that point.
  nullGradient: f32,
  // The level to solve at, the next one to record, and the two last solved.
  level: f32,
  goal: f32,
  lastLevel: f32,
  earlierLevel: f32,
  // The loss over the null model's: now, and at the last fit recorded.
  loss: f32,
  recordedLoss: f32,
  // A logistic fit's intercept, and its solves since the Gram matrix was last built afresh.
  intercept: f32,
  staleness: u32,
  residualSum: f32,
  // The residual is `shrink` times the one before, plus a vector of norm `drift`.
  shrink: f32,
  drift: f32,
  // The largest relative violation in the working set, and along the path.
  violation: f32,
  worst: f32,
}

struct Penalty {
  l1: f32,
  l2: f32,
  // What violations are measured against.
  scale: f32,
}

// Merits that are not pulls.
const CLOSED = -1.0;
const UNPENALISED = 1e36;

@group(0) @binding(7) var<storage, read_write> slots: array<Slot>;

fn slotAt(slot: u32) -> u32 {
  return place * job.capacity + slot;
}

// A place's vectors begin with this many over the rows: the multiplier, which is the weighted residual,
// then the next three. The slots' columns and their Gram matrix follow, and in both of those
// neighbouring slots are neighbours in memory.
const ROW_VECTORS = 4u;

fn residualAt(quad: u32) -> u32 {
  return multiplierAt(job.quads + quad);
}

// The linear predictor, without a logistic fit's intercept.
fn fittedAt(quad: u32) -> u32 {
  return multiplierAt(2u * job.quads + quad);
}

// The weights that the Gram matrix is built with.
fn curvatureAt(quad: u32) -> u32 {
  return multiplierAt(3u * job.quads + quad);
}

fn slotColumnAt(slot: u32, quad: u32) -> u32 {
  return multiplierAt(ROW_VECTORS * job.quads + quad * job.capacity + slot);
}

// The products of `slot` with the four slots from 4·otherQuad.
fn gramQuadAt(slot: u32, otherQuad: u32) -> u32 {
  return slotColumnAt(slot, job.quads + otherQuad);
}

fn penaltyOf(path: Path) -> Penalty {
  if path.nullGradient < 0.0 { return Penalty(0.0, 0.0, KKT_FLOOR); }
  let alpha = replicates[path.replicate].alpha;
  let l1 = alpha * path.level;
  return Penalty(l1, (1.0 - alpha) * path.level, max(l1, KKT_FLOOR * path.nullGradient));
}

// The slope that counts as a relative violation of 1. The cap keeps a column of tiny scale from being ignored.
fn violationUnit(path: Path, spread: f32) -> f32 {
  if path.nullGradient < 0.0 { return KKT_FLOOR; }
  return min(penaltyOf(path).scale / spread, 1.0);
}
