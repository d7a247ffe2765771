/** Twins are columns that are equal, up to sign, once standardised. No data can tell them apart. */
export interface Twins {
  /** The sets of twins, each in ascending order. */
  sets: number[][];
  /** For each column, its index in `sets`, or -1. */
  setOf: Int32Array;
}

/** Allows for the rounding in a column that was saved in other units. */
const TOLERANCE = 1e-10;
const BUCKETS_PER_UNIT = 2 ** 24;

/** `fingerprints` are the columns' products with one vector of norm at most 1; twins' differ only in sign. */
export function findTwins(
  fingerprints: Float64Array,
  scales: Float64Array,
  column: (index: number) => Float64Array,
): Twins | null {
  const p = fingerprints.length;
  const lastInBucket = new Map<number, number>();
  const previousInBucket = new Int32Array(p);
  const twins: Twins = { sets: [], setOf: new Int32Array(p).fill(-1) };

  function twinInBucket(bucket: number, j: number): number {
    let earlier = lastInBucket.get(bucket) ?? -1;
    while (earlier >= 0 && !equalUpToSign(column(earlier), column(j))) earlier = previousInBucket[earlier];
    return earlier;
  }

  for (let j = 0; j < p; j++) {
    if (scales[j] === 0) continue;
    const place = Math.abs(fingerprints[j]) * BUCKETS_PER_UNIT;
    const bucket = Math.round(place);
    let original = twinInBucket(bucket, j);
    // Rounding may have put the twin just across the bucket's edge.
    if (original < 0 && Math.abs(place - bucket) > 0.45) original = twinInBucket(bucket + Math.sign(place - bucket), j);
    if (original < 0) {
      previousInBucket[j] = lastInBucket.get(bucket) ?? -1;
      lastInBucket.set(bucket, j);
      continue;
    }
    if (twins.setOf[original] < 0) twins.setOf[original] = twins.sets.push([original]) - 1;
    twins.setOf[j] = twins.setOf[original];
    twins.sets[twins.setOf[j]].push(j);
  }
  return twins.sets.length > 0 ? twins : null;
}

function equalUpToSign(a: Float64Array, b: Float64Array): boolean {
  return [1, -1].some((sign) => a.every((value, i) => Math.abs(value - sign * b[i]) <= TOLERANCE));
}
