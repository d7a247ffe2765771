/** The `count` of `indices`, which ascend, whose scores have the largest magnitude, and the least of those. */
function cutBack(scores: ArrayLike<number>, indices: number[], count: number): { kept: number[]; cutoff: number } {
  if (indices.length <= count) return { kept: indices, cutoff: -1 };
  // A typed array sorts without calling back.
  const magnitudes = new Float64Array(indices.length);
  for (let k = 0; k < indices.length; k++) magnitudes[k] = Math.abs(scores[indices[k]]);
  const cutoff = magnitudes.sort()[indices.length - count];
  let ties = magnitudes.lastIndexOf(cutoff) - (indices.length - count) + 1;
  const kept = indices.filter(
    (index) => Math.abs(scores[index]) > cutoff || (Math.abs(scores[index]) === cutoff && ties-- > 0),
  );
  return { kept, cutoff };
}

/** The indices of the `count` scores of largest magnitude, ascending. Ties go to the lower index. */
export function strongest(scores: ArrayLike<number>, count: number): number[] {
  let kept: number[] = [];
  let cutoff = -1;
  // Cutting back whenever the list has doubled lets most scores fail on one comparison.
  for (let index = 0; index < scores.length && count > 0; index++) {
    if (Math.abs(scores[index]) > cutoff && kept.push(index) === 2 * count + 16)
      ({ kept, cutoff } = cutBack(scores, kept, count));
  }
  return cutBack(scores, kept, count).kept;
}

/** The same indices, largest first. */
export function largestByMagnitude(scores: ArrayLike<number>, count: number): number[] {
  return strongest(scores, count).sort((a, b) => Math.abs(scores[b]) - Math.abs(scores[a]));
}

/**
 * The indices of all `values`, none negative, from the largest down. Each index rides in the last bits
 * of its value, so one native sort does it. Values that differ only in those bits count as tied.
 */
export function descendingOrder(values: Float64Array): Uint32Array {
  const count = values.length;
  const mask = 2 ** (32 - Math.clz32(count)) - 1;
  const keys = values.slice();
  const words = new Uint32Array(keys.buffer);
  for (let k = 0; k < count; k++) words[2 * k] = (words[2 * k] & ~mask) | (mask - k);
  keys.sort();
  const order = new Uint32Array(count);
  for (let k = 0; k < count; k++) order[k] = mask - (words[2 * (count - 1 - k)] & mask);
  return order;
}
