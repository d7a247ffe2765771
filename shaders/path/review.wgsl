// The scan and review of a round: see state.wgsl. The kernel supplies `productOf(position)`.

// The share of the tolerance that a fit may use. The rest allows for rounding in measuring it.
const ACCEPTED = 0.7;
const MOST_ROUNDS = 100u;

fn columnGradient(path: Path, position: u32) -> f32 {
  return (productOf(position) - centreOf(position) * path.residualSum) * inverseNormOf(position);
}

fn startPath(replicate: u32) -> Path {
  for (var position = thread; position < view.width; position += THREADS) {
    // Above any threshold, so that the first scan measures it.
    scalars[tableAt(MERITS, position)] = select(CLOSED, UNPENALISED, mayEnter(position));
  }
  synchronise();
  for (var k = thread; k < view.excludedCount; k += THREADS) {
    scalars[tableAt(MERITS, inputs[view.excluded + k])] = CLOSED;
  }
  var unresolved = 0.0;
  for (var position = thread; position < view.width; position += THREADS) {
    unresolved += f32(inverseNormOf(position) == UNRESOLVED);
  }
  var path = Path();
  path.replicate = replicate;
  path.status = select(RUNNING, NEEDS_F64, reduceSum(unresolved) > 0.0);
  path.nullGradient = -1.0;
  for (var quad = thread; quad < job.quads; quad += THREADS) {
    vectors[residualAt(quad)] = vec4f();
    vectors[curvatureAt(quad)] = inputQuad(view.weights, quad);
  }
  updateResidual(&path);
  return path;
}

// The level of the fit after `path.step`, or one a little below the last.
fn nextGoal(path: Path) -> f32 {
  let replicate = replicates[path.replicate];
  if replicate.levels == NONE { return path.goal * job.gridRatio; }
  if path.step + 1u < replicate.steps { return inputValue(replicate.levels + path.step + 1u); }
  return 0.95 * path.goal;
}

fn largestLevel(path: Path) -> f32 {
  return path.nullGradient / max(replicates[path.replicate].alpha, LEAST_GRID_ALPHA);
}

// Wide gaps are crossed in several steps, since each fit starts from the last.
fn stepToward(path: Path, goal: f32) -> f32 {
  let step = WIDEST_STEP * min(path.level, largestLevel(path));
  return select(goal, step, step > max(goal, LAST_STEP * largestLevel(path)));
}

// Returns how many pulls are above `threshold`, and the largest. Where products are dear, a pull
// that cannot have reached the threshold is only replaced by its Cauchy–Schwarz bound.
fn scan(path: Path, threshold: f32) -> Totals {
  var above = 0.0;
  var largest = 0.0;
  for (var position = thread; position < view.width; position += THREADS) {
    var pull = scalars[tableAt(MERITS, position)];
    if pull == CLOSED { continue; }
    let factor = penaltyFactorOf(position);
    if factor > 0.0 {
      let leverage = spreadOf(position) / factor;
      pull = path.shrink * pull + path.drift * leverage;
      if pull > threshold || !PRODUCTS_ARE_DEAR {
        pull = gradientSize(path, position) * leverage;
      }
      scalars[tableAt(MERITS, position)] = pull;
    }
    above += f32(pull > threshold);
    largest = max(largest, pull);
  }
  return reduce(vec4f(above, 0.0, 0.0, 0.0), largest);
}

// Many correlated variables entering at once would mostly leave again.
fn quotaFor(size: u32) -> u32 {
  return min(16u + size / 2u, THREADS / 2u);
}

// Until the grid is known: admits the unpenalised variables, and once they are fitted finds the first level.
fn reviewNullModel(path: ptr<function, Path>) {
  let pulls = scan(*path, 0.0);
  (*path).shrink = 1.0;
  (*path).drift = 0.0;
  if pulls.largest == UNPENALISED {
    let above = countPassing(Cutoff(bitcast<i32>(UNPENALISED / 2.0), 0u));
    if admit(path, UNPENALISED / 2.0, above) == 0u { (*path).status = OUTGREW_CAPACITY; }
    return;
  }
  if (*path).violation > ACCEPTED * job.tolerance { return; }
  // Pulls this weak beside the response are mostly rounding.
  if pulls.largest < 1e-3 * reduceLargest(spreadOf(min(thread, view.width - 1u))) { (*path).status = NEEDS_F64; }
  (*path).nullGradient = pulls.largest;
  let levels = replicates[(*path).replicate].levels;
  (*path).goal = largestLevel(*path);
  if levels != NONE { (*path).goal = inputValue(levels); }
  (*path).level = largestLevel(*path);
  (*path).level = stepToward(*path, (*path).goal);
}

fn review(path: ptr<function, Path>) {
  (*path).rounds++;
  if (*path).rounds > MOST_ROUNDS {
    (*path).status = NEEDS_F64;
    return;
  }
  if (*path).nullGradient < 0.0 {
    reviewNullModel(path);
    return;
  }

  // One scan both checks this level and finds the candidates for the next.
  let penalty = penaltyOf(*path);
  let arrived = (*path).level == (*path).goal;
  let goal = select((*path).goal, nextGoal(*path), arrived);
  let next = stepToward(*path, goal);
  let threshold = replicates[(*path).replicate].alpha * next;
  let pulls = scan(*path, threshold);
  let outside = (pulls.largest - penalty.l1) / penalty.scale;
  let admitted = admit(path, threshold, u32(pulls.sums.x));

  let violation = max((*path).violation, outside);
  if violation > ACCEPTED * job.tolerance {
    if outside > ACCEPTED * job.tolerance && admitted == 0u { (*path).status = OUTGREW_CAPACITY; }
    return;
  }
  if arrived { record(path, violation); }
  (*path).goal = goal;
  (*path).level = next;
  (*path).rounds = 0u;
}
