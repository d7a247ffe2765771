/** Rough times on one CPU core, in seconds. They only steer scheduling and the choice of backend. */
import type { RankBatch } from './backend.ts';

export function pathSeconds(n: number, p: number): number {
  const scans = p * (1.5e-7 + 3e-9 * n);
  return scans + 4e-10 * Math.min(n, p) ** 2 * (n + 400);
}

/** For `fits` values of λ. */
export function ridgeSeconds(n: number, p: number, fits: number): number {
  const side = Math.min(n, p);
  return 1e-10 * side * (n * p + 2 * side * side) + (1 + fits) * (1e-9 * n + 2e-8) * p;
}

export function rankSeconds(n: number, p: number, score: RankBatch['score']): number {
  return score === 'ridge' ? ridgeSeconds(n, p, 0) : (3e-10 * n + 1e-8) * p;
}
