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
