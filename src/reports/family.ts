/** Settles the family of an analysis, and says what it is. */
import { OptionError } from '../data/errors.ts';
import type { Family } from '../index.ts';
import { type SupervisedDataset, withFamily } from '../io/index.ts';

export function withStatedFamily(dataset: SupervisedDataset, wanted?: Family) {
  const data = withFamily(dataset, wanted);
  if (data.family === 'gaussian') return data;
  const note = 'The response has two classes, so the family is binomial (logistic regression)';
  return { ...data, notes: [...data.notes, note] };
}

/** For a `method` that has only least squares. */
export function asNumbers(dataset: SupervisedDataset, wanted: Family | undefined, method: string, advice = '') {
  if (wanted === 'binomial')
    throw new OptionError(`--family binomial cannot be used with ${method}, which has no logistic form`);
  const data = withFamily(dataset, wanted);
  if (!data.classes) return data;
  const warning = `The two classes are treated as numbers, since ${method} has no logistic form${advice}`;
  return { ...data, warnings: [...data.warnings, warning] };
}
