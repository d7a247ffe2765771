/** Rough times on one CPU core, in seconds. They only steer scheduling and the choice of backend. */
import type { PathReplicate, RankBatch } from './backend.ts';
import { hasClosedForm } from './problem.ts';

export function pathSeconds(n: number, p: number): number {
  const scans = p * (1.5e-7 + 3e-9 * n);
  return scans + 4e-10 * Math.min(n, p) ** 2 * (n + 400);
}

/** For `fits` values of λ. */
function ridgeSeconds(n: number, p: number, fits: number): number {
  const side = Math.min(n, p);
  return 1e-10 * side * (n * p + 2 * side * side) + (1 + fits) * (1e-9 * n + 2e-8) * p;
}

export function rankSeconds(n: number, p: number, score: RankBatch['score']): number {
  return score === 'ridge' ? ridgeSeconds(n, p, 0) : (3e-10 * n + 1e-8) * p;
}

/** One replicate of a batch of paths, on a view of `p` columns. */
export function replicateSeconds(n: number, p: number, replicate: Omit<PathReplicate, 'y'>): number {
  const { minimalRidge, lambdas, maxSteps = 100, groups, family, taper } = replicate;
  const steps = Math.min(maxSteps, minimalRidge ? 1 : (lambdas?.length ?? 100));
  if (hasClosedForm(replicate)) return ridgeSeconds(n, p, steps);
  return (
    pathSeconds(n, p) *
    (groups ? 8 : 1) *
    (family === 'binomial' ? 2 : 1) *
    (taper ? 2 : 1) *
    (maxSteps === 1 ? 0.05 : 1)
  );
}
