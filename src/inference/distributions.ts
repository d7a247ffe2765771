import betainc from '@stdlib/math-base-special-betainc';
import erfc from '@stdlib/math-base-special-erfc';
import { findRoot } from '../linalg/root.ts';

/** The two-sided p-value of Student's t, or without `df` of a normal z. Tiny values keep their digits. */
export function twoSidedP(t: number, df: number | null = null): number {
  if (df === null) return erfc(Math.abs(t) / Math.SQRT2);
  return betainc(df / (df + t * t), df / 2, 0.5, true, false);
}

/** The |t| at which `twoSidedP` is `p`. */
export function criticalValue(p: number, df: number | null = null): number {
  return crossing((t) => twoSidedP(t, df), p, 0, 1) as number;
}

/**
 * Where a p-value that is above `level` at `start` falls to it, searching in steps that begin at `step`
 * and double. Null if it never does.
 */
export function crossing(pValueAt: (point: number) => number, level: number, start: number, step: number) {
  // P-values fall about exponentially, so their logarithm is the easier curve.
  const excess = (point: number) => Math.log(Math.max(pValueAt(point), Number.MIN_VALUE) / level);
  let near = { at: start, value: excess(start) };
  for (let reach = step; Math.abs(reach / step) < 1e30; reach *= 2) {
    const far = { at: start + reach, value: excess(start + reach) };
    if (far.value <= 0) return findRoot(excess, near, far);
    near = far;
  }
  return null;
}
