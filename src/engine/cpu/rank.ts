import type { Matrix } from '../../data/matrix.ts';
import { largestByMagnitude } from '../../linalg/top-k.ts';
import type { RankBatch, Ranking, Replicate, Settings } from '../backend.ts';
import { STANDARD_SCALING } from '../problem.ts';
import { RidgeSystem } from './ridge-system.ts';
import { View } from './view.ts';

export function rankReplicate(matrix: Matrix, { score, keep }: Settings<RankBatch>, replicate: Replicate): Ranking {
  const view = new View(matrix, replicate, STANDARD_SCALING);
  if (score === 'correlation') return rankScores(view.products(view.target), keep);
  const system = new RidgeSystem(view);
  return rankScores(system.solve(system.smallestEigenvalue()), keep);
}

function rankScores(scores: ArrayLike<number>, keep: number): Ranking {
  const positions = largestByMagnitude(scores, keep);
  return { positions, scores: positions.map((position) => scores[position]) };
}
