import { OptionError } from './errors.ts';

/** 0, …, count − 1. */
export function indices(count: number): Uint32Array {
  const values = new Uint32Array(count);
  for (let i = 0; i < count; i++) values[i] = i;
  return values;
}

/** Cuts `items` into the fewest nearly equal parts of at most `most`. */
export function cut<Items extends { length: number; slice(start: number, end: number): unknown }>(
  items: Items,
  most: number,
): Items[] {
  const parts = items.length && Math.ceil(items.length / most);
  const edge = (part: number) => Math.floor((part * items.length) / parts);
  return Array.from({ length: parts }, (_, part) => items.slice(edge(part), edge(part + 1)) as Items);
}

/** Checks that whole numbers pick distinct ones of `count` rows or columns. */
export function readIndices(name: string, values: number[], count: number, kind: 'rows' | 'columns'): number[] {
  const outside = values.find((value) => value >= count);
  if (outside !== undefined)
    throw new OptionError(`${name} has ${outside}, but the ${kind} of x are 0 to ${count - 1}`);
  if (new Set(values).size < values.length) throw new OptionError(`${name} lists one of the ${kind} twice`);
  return values;
}
