import { OptionError } from '../data/errors.ts';
import { indices, readIndices } from '../data/indices.ts';
import { type Label, label, list, v, wholeNumber } from '../data/options.ts';
import { RandomStream } from '../data/random.ts';
import { shuffledRows } from '../selection/folds.ts';

/** One split, written out. The rows that it does not list are tested on. */
export interface ExplicitSplit {
  selectionRows: ArrayLike<number>;
  /** The fold of each of `selectionRows`, for the cross-validated selector. Default: drawn. */
  folds?: ArrayLike<Label>;
}

export const explicitSplit = v.strictObject({ selectionRows: list(wholeNumber(0)), folds: v.optional(list(label)) });

export interface Split {
  /** Its number, which keys its random streams. */
  index: number;
  /** Equal on the rows to select on, summing to 1, and 0 elsewhere. */
  weights: Float64Array;
  testRows: Uint32Array;
  /** One for each row of the design, if they were given. */
  folds?: Label[];
}

/** Fewer rows than this on either side leave nothing to fit. */
export const LEAST_ROWS = 3;
/** Then each half, and each of its training folds, has both classes. */
export const LEAST_IN_CLASS = 4;

function splitOf(index: number, selectionRows: ArrayLike<number>, n: number): Split {
  const weights = new Float64Array(n);
  for (let k = 0; k < selectionRows.length; k++) weights[selectionRows[k]] = 1 / selectionRows.length;
  return { index, weights, testRows: indices(n).filter((row) => weights[row] === 0) };
}

/** Takes `size` rows at even steps through a shuffle, so both sides have their share of any `classes`. */
export function drawSplit(index: number, size: number, n: number, seed: number, classes?: Float64Array): Split {
  const random = new RandomStream(seed, 'split', index);
  if (!classes) return splitOf(index, random.deal(indices(n), size), n);
  const shuffled = shuffledRows(random, n, classes);
  const offset = random.uniform();
  return splitOf(
    index,
    indices(size).map((k) => shuffled[Math.floor(((k + offset) * n) / size)]),
    n,
  );
}

/** The other half. With an odd number of rows, one at random is in neither. */
export function complementOf({ index, testRows }: Split, n: number, seed: number): Split {
  return splitOf(index, new RandomStream(seed, 'complement', index).deal(testRows.slice(), n >> 1), n);
}

export function readSplit(index: number, given: v.InferOutput<typeof explicitSplit>, n: number): Split {
  const { selectionRows, folds } = given;
  const { length } = selectionRows;
  const fault = (problem: string) => new OptionError(`splits[${index}].${problem}`);
  readIndices(`splits[${index}].selectionRows`, selectionRows, n, 'rows');
  if (Math.min(length, n - length) < LEAST_ROWS)
    throw fault(`selectionRows must leave ${LEAST_ROWS} rows on each side`);
  if (folds && folds.length !== length) throw fault(`folds has ${folds.length} labels, but needs ${length}`);
  const split = splitOf(index, selectionRows, n);
  if (!folds) return split;
  const labels = new Array<Label>(n).fill(folds[0]);
  for (const [k, row] of selectionRows.entries()) labels[row] = folds[k];
  return { ...split, folds: labels };
}
