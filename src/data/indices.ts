import { OptionError } from './errors.ts';

/** Checks that whole numbers pick distinct ones of `count` rows or columns. */
export function readIndices(name: string, values: number[], count: number, kind: 'rows' | 'columns'): number[] {
  const outside = values.find((value) => value >= count);
  if (outside !== undefined)
    throw new OptionError(`${name} has ${outside}, but the ${kind} of x are 0 to ${count - 1}`);
  if (new Set(values).size < values.length) throw new OptionError(`${name} lists one of the ${kind} twice`);
  return values;
}
