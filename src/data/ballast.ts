const ballast = new WeakMap<Float64Array, ArrayBuffer>();

/**
 * A workaround: V8 leaves shared memory out of the pressure that starts a collection, so a loop over
 * fresh matrices piles up dead ones (1.8 GB after 100 of 60 MB, in Node 20). An ordinary buffer of
 * the same size does count, and takes no real memory since it is never touched. Each thread that
 * holds a matrix needs its own. Remove this once V8 counts shared buffers.
 */
export function countTowardCollection(blocks: Float64Array[]): void {
  for (const block of blocks) {
    if (!(block.buffer instanceof ArrayBuffer)) ballast.set(block, new ArrayBuffer(block.byteLength));
  }
}
