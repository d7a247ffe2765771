import type { Matrix } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { largestByMagnitude } from '../../linalg/top-k.ts';
import type { RankBatch, Ranking, Replicate, Settings } from '../backend.ts';
import { STANDARD_SCALING } from '../problem.ts';
import { RidgeSystem } from './ridge-system.ts';
import { tilesOf } from './tiles.ts';
import { View } from './view.ts';

/** Responses on the same view share a pass over the design, up to this many at a time. */
const MOST_TOGETHER = 16;

export function rankReplicates(
  matrix: Matrix,
  { score, keep }: Settings<RankBatch>,
  replicates: Replicate[],
): Ranking[] {
  tilesOf(matrix);
  const rankings: Ranking[] = [];
  while (rankings.length < replicates.length) {
    heap.scoped(() => {
      const [first, ...next] = replicates.slice(rankings.length, rankings.length + MOST_TOGETHER);
      const view = new View(matrix, first, STANDARD_SCALING);
      const differing = next.findIndex(
        ({ weights, columns }) => weights !== first.weights || columns !== first.columns,
      );
      const others = differing < 0 ? next : next.slice(0, differing);
      const all =
        score === 'ridge'
          ? [minimalRidge(view)]
          : view.productsOfEach([view.target, ...others.map((each) => view.targetFor(each))]);
      for (const scores of all) {
        const positions = largestByMagnitude(scores, keep);
        rankings.push({ positions, scores: positions.map((position) => scores[position]) });
      }
    });
  }
  return rankings;
}

function minimalRidge(view: View): Float64Array {
  const system = new RidgeSystem(view);
  return system.solve([system.smallestEigenvalue()])[0].coefficients;
}
