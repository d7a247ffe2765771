import { OptionError } from '../data/errors.ts';
import { indices } from '../data/indices.ts';
import type { Label } from '../data/options.ts';
import { RandomStream } from '../data/random.ts';
import { withSum } from '../estimators/fit-options.ts';

/** One fold, as weights on the rows. */
export interface Fold {
  training: Float64Array;
  heldOut: Float64Array;
  /** Its share of the total weight. */
  share: number;
}

/** The rows in random order, but with each of the `classes` together, so that dealing them in turn balances those. */
export function shuffledRows(random: RandomStream, n: number, classes?: Float64Array): Uint32Array {
  const shuffled = random.deal(indices(n), n);
  return classes ? shuffled.sort((a, b) => classes[a] - classes[b]) : shuffled;
}

/**
 * Deals the rows into `count` folds of nearly equal size, and with nearly equal shares of any `classes`.
 * Rows without weight are dealt last, so they unbalance nothing.
 */
export function drawFolds(
  weights: Float64Array,
  count: number,
  seed: number,
  repeat: number,
  classes?: Float64Array,
): number[] {
  const shuffled = shuffledRows(new RandomStream(seed, 'folds', repeat), weights.length, classes);
  const labels = new Array<number>(weights.length);
  let dealt = 0;
  for (const weighted of [true, false]) {
    for (const row of shuffled) if (weights[row] > 0 === weighted) labels[row] = dealt++ % count;
  }
  return labels;
}

/** `weights` sum to 1. A fold whose rows have no weight is left out. */
export function foldsOf(labels: readonly Label[], weights: Float64Array): Fold[] {
  const weighted = labels.filter((_, row) => weights[row] > 0);
  return [...new Set(weighted)].map((label) => {
    if (weighted.filter((other) => other !== label).length < 2) {
      throw new OptionError(`folds must leave at least 2 samples to train on, but fold ${label} does not`);
    }
    const heldOut = weights.map((weight, row) => (labels[row] === label ? weight : 0));
    const training = weights.map((weight, row) => (labels[row] === label ? 0 : weight));
    return {
      training: withSum(training, 1),
      heldOut: withSum(heldOut, 1),
      share: heldOut.reduce((sum, weight) => sum + weight),
    };
  });
}
