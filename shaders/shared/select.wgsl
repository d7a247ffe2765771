// Finds the largest values in a place's MERITS table, at most one for each thread. Ties go to the
// lower position. Negative merits are never chosen. Floats that are not negative order as their
// bits do, so a cutoff is found by bisection on integers.

struct Pick {
  position: u32,
  // 0 for the largest merit; NONE if this thread has no pick.
  rank: u32,
}

// A merit passes if its bits are above `bits`, or equal to them at a position below `tie`.
struct Cutoff {
  bits: i32,
  tie: u32,
}

var<workgroup> pickCount: atomic<u32>;
var<workgroup> pickedPositions: array<u32, THREADS>;
var<workgroup> pickedMerits: array<f32, THREADS>;

fn passes(position: u32, cutoff: Cutoff) -> bool {
  let bits = bitcast<i32>(scalars[tableAt(MERITS, position)]);
  return bits > cutoff.bits || (bits == cutoff.bits && position < cutoff.tie);
}

fn countPassing(cutoff: Cutoff) -> u32 {
  var count = 0.0;
  for (var position = thread; position < view.width; position += THREADS) {
    count += f32(passes(position, cutoff));
  }
  return u32(reduceSum(count));
}

// A cutoff that between `wanted` and THREADS merits pass, given that more than THREADS pass `lowest`.
fn narrowCutoff(lowest: i32, wanted: u32) -> Cutoff {
  var low = lowest;
  var high = 0x7f7fffff;
  while high - low > 1 {
    let cutoff = Cutoff(low + (high - low) / 2, 0u);
    let count = countPassing(cutoff);
    if count > THREADS { low = cutoff.bits; } else if count < wanted { high = cutoff.bits; } else { return cutoff; }
  }
  // Too many merits are equal, so their positions decide.
  var first = 0u;
  var last = job.width;
  while last - first > 1u {
    let cutoff = Cutoff(high, (first + last) / 2u);
    let count = countPassing(cutoff);
    if count > THREADS { last = cutoff.tie; } else if count < wanted { first = cutoff.tie; } else { return cutoff; }
  }
  return Cutoff(high, last);
}

// Hands out at least the `wanted` largest of the `passing` merits whose bits are above `lowest`.
// Each thread must have written the merits of the positions thread, thread + THREADS, and so on.
fn pickLargest(lowest: i32, passing: u32, wanted: u32) -> Pick {
  var cutoff = Cutoff(lowest, 0u);
  if passing > THREADS { cutoff = narrowCutoff(lowest, wanted); }
  for (var position = thread; position < view.width; position += THREADS) {
    if passes(position, cutoff) {
      let index = atomicAdd(&pickCount, 1u);
      pickedPositions[index] = position;
      pickedMerits[index] = scalars[tableAt(MERITS, position)];
    }
  }
  workgroupBarrier();

  // The list's order depends on the atomics. Ranks do not.
  let count = atomicLoad(&pickCount);
  var pick = Pick(0u, NONE);
  if thread < count {
    let merit = pickedMerits[thread];
    pick = Pick(pickedPositions[thread], 0u);
    for (var other = 0u; other < count; other++) {
      let rival = pickedMerits[other];
      pick.rank += u32(rival > merit || (rival == merit && pickedPositions[other] < pick.position));
    }
  }
  synchronise();
  if thread == 0u { atomicStore(&pickCount, 0u); }
  return pick;
}
