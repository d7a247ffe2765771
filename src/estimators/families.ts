import { InputError } from '../data/errors.ts';
import { oneOf, v } from '../data/options.ts';
import { FAMILIES, type Family } from '../engine/backend.ts';

export const familyOption = v.optional(oneOf(FAMILIES), 'gaussian');

/** The number of samples, with weight, in the smaller class. */
export function smallerClass(y: Float64Array, weights?: Float64Array): number {
  const weighted = y.filter((_, i) => weights?.[i] !== 0);
  const ones = weighted.reduce((sum, value) => sum + value, 0);
  return Math.min(ones, weighted.length - ones);
}

/** A binomial response must hold 0 and 1, each at least `least` times. */
export function checkFamily(family: Family, y: Float64Array, weights?: Float64Array, least = 2): void {
  if (family !== 'binomial') return;
  const odd = y.findIndex((value) => value !== 0 && value !== 1);
  if (odd >= 0) throw new InputError(`With the binomial family y must be 0 or 1, but y[${odd}] is ${y[odd]}`);
  const count = smallerClass(y, weights);
  if (count < least) throw new InputError(`Each class needs at least ${least} samples, but one has ${count}`);
}
