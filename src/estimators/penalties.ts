/** The penalties that are reweighted lassos. */
import type { Matrix } from '../data/matrix.ts';
import type { Family, PathReplicate, Taper } from '../engine/backend.ts';
import { DEFAULT_TOLERANCE, defaultGrid, STANDARD_SCALING } from '../engine/problem.ts';
import type { Session } from '../engine/session.ts';

export const PENALTIES = ['lasso', 'adaptive', 'scad', 'mcp'] as const;

export type Penalty = (typeof PENALTIES)[number];

/** SCAD (Fan and Li 2001) and MCP (Zhang 2010), with the usual γ as the end. */
const TAPERS: Partial<Record<Penalty, Taper>> = { scad: { start: 1, end: 3.7 }, mcp: { start: 0, end: 3 } };

/** The logistic loss curves at most a quarter as much as the squared one, so its usual γ is four times as large. */
export function taperOf(penalty: Penalty, family: Family, gamma?: number): Taper | undefined {
  const usual = TAPERS[penalty];
  return usual && { start: usual.start, end: gamma ?? usual.end * (family === 'binomial' ? 4 : 1) };
}

/** Gives the replicates one of the penalties. A taper that they already have is kept. */
export async function withPenalty(
  session: Session,
  matrix: Matrix,
  replicates: PathReplicate[],
  penalty: Penalty = 'lasso',
) {
  if (penalty === 'adaptive') return withAdaptiveFactors(session, matrix, replicates);
  return penalty === 'lasso'
    ? replicates
    : replicates.map((each) => ({ taper: taperOf(penalty, each.family ?? 'gaussian'), ...each }));
}

/** A variable with this factor will never enter, and f32 can still work with it. */
const MOST_FACTOR = 1e6;

/**
 * The adaptive lasso (Zou 2006) divides each variable's penalty by its standardised coefficient in a
 * first fit, here the minimal ridge. Every replicate has its own, so a fold never sees held-out rows.
 * The strongest variable's factor is 1, which keeps λ comparable between them.
 */
async function withAdaptiveFactors(
  session: Session,
  matrix: Matrix,
  replicates: PathReplicate[],
): Promise<PathReplicate[]> {
  const ridges = replicates.map(({ y, weights, columns }) => ({ y, weights, columns, alpha: 0, minimalRidge: true }));
  const settings = { ...STANDARD_SCALING, grid: defaultGrid(matrix.n, matrix.p), tolerance: DEFAULT_TOLERANCE };
  const paths = await session.solvePaths(matrix, { ...settings, replicates: ridges, summary: 'scaled' }, session.quiet);
  return replicates.map((replicate, r) => {
    const sizes = paths[r].betas.map(Math.abs);
    const largest = sizes.reduce((most, size) => Math.max(most, size), Number.MIN_VALUE);
    const factorOf = (size: number, j: number) =>
      Math.min(largest / size, MOST_FACTOR) * (replicate.penaltyFactors?.[j] ?? 1);
    return { ...replicate, penaltyFactors: sizes.map(factorOf) };
  });
}
