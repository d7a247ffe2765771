/**
 * The bound on the expected number of false selections, for q variables a subsample and a cutoff on
 * their frequency (Meinshausen and Bühlmann 2010; Shah and Samworth 2013).
 */
import { OptionError } from '../data/errors.ts';

/** `unimodal` assumes that a noise variable's share of the pairs that select it twice has one mode. */
export const ASSUMPTIONS = ['unimodal', 'none'] as const;

export interface BoundSetting {
  p: number;
  /** Complementary pairs of subsamples. */
  pairs: number;
  assumption: (typeof ASSUMPTIONS)[number];
}

export interface StabilityBound {
  /** The most variables that one subsample selects. */
  q: number;
  /** The share of the subsamples that must select a variable. */
  cutoff: number;
  /** The bound on the expected number of false selections. */
  expectedFalse: number;
}

/** Infinite where the cutoff is too low for the bound to hold. */
function boundAt({ p, pairs, assumption }: BoundSetting, q: number, cutoff: number): number {
  const plain = q ** 2 / p;
  if (assumption === 'none') return plain / (2 * cutoff - 1);
  const [half, share] = [1 / (2 * pairs), (q / p) ** 2];
  if (cutoff <= 0.5 + Math.min(share, half + 0.75 * share) || cutoff < 0.5 + 2 * half - 1e-12)
    return Number.POSITIVE_INFINITY;
  return plain * (cutoff <= 0.75 ? 1 / (2 * (2 * cutoff - 1 - half)) : (4 * (1 - cutoff + half)) / (1 + 2 * half));
}

/** As in stabs, a plain bound may equal what is wanted, and a unimodal one must be below it. */
function keepsTo(wanted: number, setting: BoundSetting, q: number, cutoff: number): boolean {
  return boundAt(setting, q, cutoff) <= wanted * (1 + (setting.assumption === 'none' ? 1e-12 : -1e-12));
}

/** The largest q that keeps to the bound; 0 if none does. */
export function largestQ(setting: BoundSetting, cutoff: number, expectedFalse: number): number {
  let q = 0;
  while (q < setting.p && keepsTo(expectedFalse, setting, q + 1, cutoff)) q++;
  return q;
}

/** The least cutoff that keeps to the bound, or 1. */
function leastCutoff(setting: BoundSetting, q: number, expectedFalse: number): number {
  const { p, pairs, assumption } = setting;
  if (assumption === 'none') return Math.min(1, (1 + q ** 2 / p / expectedFalse) / 2);
  let count = pairs + 1;
  while (count < 2 * pairs && !keepsTo(expectedFalse, setting, q, count / (2 * pairs))) count++;
  return count / (2 * pairs);
}

/** Solves for the one of the three that is not given. The result's `expectedFalse` is the bound attained. */
export function solveBound(setting: BoundSetting, given: Partial<StabilityBound>): StabilityBound {
  const { expectedFalse: wanted = 1 } = given;
  const q = given.q ?? largestQ(setting, given.cutoff as number, wanted);
  if (q === 0)
    throw new OptionError(`No q keeps the expected false selections to ${wanted}; raise expectedFalse or cutoff`);
  const cutoff = given.cutoff ?? leastCutoff(setting, q, wanted);
  const expectedFalse = boundAt(setting, q, cutoff);
  if (expectedFalse === Number.POSITIVE_INFINITY)
    throw new OptionError(
      `The unimodal bound does not hold for a cutoff of ${cutoff} with q = ${q}; raise cutoff or lower q`,
    );
  return { q, cutoff, expectedFalse };
}
