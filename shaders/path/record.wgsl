// A path's output: its status, its number of fits, its largest violation, then an entry for each fit.

const HEADER_WORDS = 3u;

// A word in each half of the entries: the model's size, and the number of true actives in it.
const COUNTS = 0u;
// One word: the squared error or the deviance, averaged with the held-out weights.
const LOSSES = 1u;
// What the CPU needs to finish in f64: the number of slots, the largest pull outside them, then
// `capacity` positions and `capacity` coefficients.
const DRAFTS = 2u;

fn recordDraft(path: Path) {
  let start = outputStart + HEADER_WORDS + path.step * (2u + 2u * job.capacity);
  var outside = 0.0;
  for (var position = thread; position < view.width; position += THREADS) {
    outside = max(outside, scalars[tableAt(MERITS, position)]);
  }
  outside = reduceLargest(outside);
  if thread == 0u {
    output[start] = path.size;
    output[start + 1u] = bitcast<u32>(outside);
  }
  for (var slot = thread; slot < path.size; slot += THREADS) {
    output[start + 2u + slot] = slots[slotAt(slot)].position;
    output[start + 2u + job.capacity + slot] = bitcast<u32>(slots[slotAt(slot)].beta);
  }
}

// Writes the fit at the present level, and decides whether the path goes on.
fn record(path: ptr<function, Path>, violation: f32) {
  var own = vec4f();
  for (var slot = thread; slot < (*path).size; slot += THREADS) {
    if slots[slotAt(slot)].beta != 0.0 { own += vec4f(1.0, f32(slots[slotAt(slot)].isTrue), 0.0, 0.0); }
  }
  if job.summary == LOSSES {
    for (var quad = thread; quad < job.quads; quad += THREADS) {
      let losses = heldOutLossOf(inputQuad(view.response, quad), vectors[fittedAt(quad)] + (*path).intercept);
      own.z += dot(inputQuad(view.heldOut, quad), losses);
    }
  }
  let sums = reduce(own, 0.0).sums;
  let counts = vec2u(sums.xy);
  if job.summary == DRAFTS {
    recordDraft(*path);
  } else if thread == 0u {
    let at = outputStart + HEADER_WORDS + (*path).step;
    output[at] = select(counts.x, bitcast<u32>(sums.z), job.summary == LOSSES);
    if job.summary == COUNTS { output[at + (job.outputStride - HEADER_WORDS) / 2u] = counts.y; }
  }

  let replicate = replicates[(*path).replicate];
  let explained = 1.0 - (*path).loss;
  let gain = (*path).recordedLoss - (*path).loss;
  (*path).recordedLoss = (*path).loss;
  (*path).worst = max((*path).worst, violation);
  (*path).step++;
  let mayStop = replicate.mayStopEarly == 1u && f32((*path).step) >= LEAST_STEPS;
  // A tapered fit stands still until the next variable enters.
  let flat = replicate.taperEnd == 0.0 && gain < LEAST_GAIN * select(explained, 1.0, LOGISTIC);
  let stalled = mayStop && (explained > ENOUGH_DEVIANCE || flat);
  if stalled || (*path).step == replicate.steps || counts.x >= replicate.maxSize { (*path).status = DONE; }
}

fn recordHeader(path: Path) {
  if thread == 0u {
    output[outputStart] = path.status;
    output[outputStart + 1u] = path.step;
    output[outputStart + 2u] = bitcast<u32>(path.worst);
  }
}
