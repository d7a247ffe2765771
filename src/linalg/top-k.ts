/** The indices of the `count` scores of largest magnitude, largest first. Ties go to the lower index. */
export function largestByMagnitude(scores: ArrayLike<number>, count: number): number[] {
  const before = (a: number, b: number) => Math.abs(scores[b]) - Math.abs(scores[a]) || a - b;
  const kept: number[] = [];
  let cutoff = -1;
  // Cutting back whenever the list has doubled lets most scores fail on one comparison.
  for (let index = 0; index < scores.length && count > 0; index++) {
    if (Math.abs(scores[index]) > cutoff && kept.push(index) === 2 * count + 16) {
      kept.sort(before).length = count;
      cutoff = Math.abs(scores[kept[count - 1]]);
    }
  }
  return kept.sort(before).slice(0, count);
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
