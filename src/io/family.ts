/** Decides from its values whether a response is a quantity or two classes. */
import { describe, listSome, OptionError } from '../data/errors.ts';
import type { Family } from '../engine/backend.ts';
import { describeCoding, indicatorName } from './coding.ts';
import type { SupervisedDataset } from './dataset.ts';

/** Up to this many whole numbers may well be the codes of classes. */
const MOST_CODES = 10;

/**
 * The data set with its family: `binomial` for two values, which become 0 and 1, unless `wanted` says
 * otherwise. A few whole numbers are refused until `wanted` says what they are.
 */
export function withFamily(data: SupervisedDataset, wanted?: Family): SupervisedDataset & { family: Family } {
  const { y, response, classes, notes } = data;
  if (wanted === 'gaussian') return { ...data, family: wanted };
  if (classes) {
    // Labels, and a chosen case, were coded when the table was read.
    if (response.endsWith(indicatorName('', classes[1]))) return { ...data, family: 'binomial' };
    const coded = y.map((value) => Number(value === Number(classes[1])));
    return { ...data, family: 'binomial', y: coded, notes: [...notes, describeCoding(response, classes, coded)] };
  }
  const values = [...new Set(y)].sort((a, b) => a - b);
  const has = `${describe(response)} has ${values.length === 1 ? 'only the value' : 'the values'} ${listSome(values, MOST_CODES)}`;
  if (wanted)
    throw new OptionError(`--family ${wanted} needs two classes, but ${has}. Code one against the rest with --case`);
  if (values.length > 2 && values.length <= MOST_CODES && values.every(Number.isInteger)) {
    throw new OptionError(
      `The response ${has}. If they are quantities, set --family gaussian. If they stand for classes, code one against the rest with --case`,
    );
  }
  return { ...data, family: 'gaussian' };
}
