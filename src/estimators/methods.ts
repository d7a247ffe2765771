import type { RankBatch } from '../engine/backend.ts';
import { pathSeconds, rankSeconds } from '../engine/cost.ts';

export const SCREENING_METHODS = ['lasso', 'lenet', 'henet', 'mer', 'sis'] as const;

export type ScreeningMethod = (typeof SCREENING_METHODS)[number];

/** A method either follows an elastic-net path or ranks the variables by a score. */
export type MethodDefinition = { alpha: number } | { score: RankBatch['score'] };

/** The five methods of Bühlmann and Mandozzi (2014). */
export const METHODS: Record<ScreeningMethod, MethodDefinition> = {
  lasso: { alpha: 1 },
  lenet: { alpha: 0.6 },
  henet: { alpha: 0.3 },
  mer: { score: 'ridge' },
  sis: { score: 'correlation' },
};

export function methodSeconds(method: ScreeningMethod, n: number, p: number): number {
  const definition = METHODS[method];
  return 'alpha' in definition ? pathSeconds(n, p) : rankSeconds(n, p, definition.score);
}
