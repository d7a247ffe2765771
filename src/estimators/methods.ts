import type { RankBatch } from '../engine/backend.ts';
import { rankSeconds, replicateSeconds } from '../engine/cost.ts';
import { type Penalty, taperOf } from './penalties.ts';

/** The five methods of Bühlmann and Mandozzi (2014). */
export const PAPER_METHODS = ['lasso', 'lenet', 'henet', 'mer', 'sis'] as const;
export const SCREENING_METHODS = [...PAPER_METHODS, 'adaptive', 'scad', 'mcp', 'isis'] as const;

export type ScreeningMethod = (typeof SCREENING_METHODS)[number];

export interface PathMethod {
  alpha: number;
  penalty?: Penalty;
}

/** A method either follows a path or ranks the variables by a score, once or in rounds. */
export type MethodDefinition = PathMethod | { score: RankBatch['score']; iterated?: true };

export const METHODS: Record<ScreeningMethod, MethodDefinition> = {
  lasso: { alpha: 1 },
  lenet: { alpha: 0.6 },
  henet: { alpha: 0.3 },
  mer: { score: 'ridge' },
  sis: { score: 'correlation' },
  adaptive: { alpha: 1, penalty: 'adaptive' },
  scad: { alpha: 1, penalty: 'scad' },
  mcp: { alpha: 1, penalty: 'mcp' },
  isis: { score: 'correlation', iterated: true },
};

export function methodSeconds(method: ScreeningMethod, n: number, p: number): number {
  const definition = METHODS[method];
  if ('score' in definition) return rankSeconds(n, p, definition.score) * (definition.iterated ? n : 1);
  const { alpha, penalty = 'lasso' } = definition;
  return (
    replicateSeconds(n, p, { alpha, taper: taperOf(penalty, 'gaussian') }) +
    (penalty === 'adaptive' ? rankSeconds(n, p, 'ridge') : 0)
  );
}
