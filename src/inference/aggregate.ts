/** One p-value from those of many splits (Meinshausen, Meier and Bühlmann 2009). */

/** `quantile` interpolates between splits, as hdi does. `order` takes order statistics, and is never larger. */
export const AGGREGATIONS = ['quantile', 'order'] as const;

export type Aggregation = (typeof AGGREGATIONS)[number];

/** The lowest quantile looked at is the first multiple of 1/B from this on. */
const LEAST_GAMMA = 0.05;
/** The normal quantile of a two-sided 95% range. */
const RANGE_Z = 1.96;

/** The p-values of `splits` splits, ascending. Those that `sorted` lacks are 1. */
export interface SplitValues {
  sorted: Float64Array;
  splits: number;
}

function gammaGrid(splits: number) {
  const first = Math.ceil(LEAST_GAMMA * splits - 1e-9);
  // Searching over γ has a price, which a single γ does not pay.
  return { first, price: first < splits - 1 ? 1 - Math.log(first / splits) : 1 };
}

/** The value at a rank that counts from 1 and may fall between two. */
function valueAt({ sorted, splits }: SplitValues, wanted: number): number {
  const rank = Math.min(Math.max(wanted, 1), splits);
  const below = Math.floor(rank + 1e-9);
  const low = below <= sorted.length ? sorted[below - 1] : 1;
  const high = below < sorted.length ? sorted[below] : 1;
  return rank - below > 1e-9 ? low + (rank - below) * (high - low) : low;
}

/**
 * (1 − ln γ_min) · min over γ of quantile(γ)/γ, not yet capped at 1. `shift` moves each quantile's rank
 * by that many of its standard errors.
 */
export function aggregate(values: SplitValues, aggregation: Aggregation, shift = 0): number {
  const { sorted, splits } = values;
  if (splits === 1) return valueAt(values, 1);
  const { first, price } = gammaGrid(splits);
  let least = 1 / (1 - 1 / splits);
  for (let k = first; k < splits; k++) {
    const gamma = k / splits;
    const centre = aggregation === 'order' ? k : 1 + (splits - 1) * gamma;
    const rank = centre + shift * Math.sqrt(k * (1 - gamma));
    if (rank >= sorted.length + 1) break;
    least = Math.min(least, valueAt(values, rank) / gamma);
  }
  return price * least;
}

/** The p-value that hdi's intervals invert. Its order statistics run from above γ_min to the very last. */
export function aggregateForInterval(values: SplitValues): number {
  const { sorted, splits } = values;
  if (splits === 1) return valueAt(values, 1);
  const { first, price } = gammaGrid(splits);
  let least = 1;
  for (let k = first + 1; k <= sorted.length; k++) least = Math.min(least, (sorted[k - 1] * splits) / k);
  return price * least;
}

/**
 * Where the p-value would settle with ever more splits. The number of splits below a quantile is
 * binomial, which gives each quantile a 95% range whatever the values' distribution.
 */
export function monteCarloRange(values: SplitValues, aggregation: Aggregation) {
  const [lower, upper] = [-RANGE_Z, RANGE_Z].map((shift) => Math.min(1, aggregate(values, aggregation, shift)));
  return { lower, upper };
}
