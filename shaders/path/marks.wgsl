// Lists marked slots in ascending order, whatever the order in which threads marked them.

var<workgroup> marks: array<atomic<u32>, THREADS * SLOTS_PER_THREAD / 32u>;
var<workgroup> listed: array<u32, THREADS>;

fn mark(slot: u32) {
  atomicOr(&marks[slot / 32u], 1u << (slot % 32u));
}

// Puts the first THREADS marked slots in `listed`, and clears the marks. Call it after a barrier.
fn listMarked() {
  let words = (job.capacity + 31u) / 32u;
  var skip = thread;
  for (var word = 0u; word < words; word++) {
    var bits = atomicLoad(&marks[word]);
    if skip < countOneBits(bits) {
      for (; skip > 0u; skip--) { bits &= bits - 1u; }
      listed[thread] = 32u * word + firstTrailingBit(bits);
      break;
    }
    skip -= countOneBits(bits);
  }
  workgroupBarrier();
  for (var word = thread; word < words; word += THREADS) { atomicStore(&marks[word], 0u); }
  workgroupBarrier();
}
