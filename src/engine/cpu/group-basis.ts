import type { Matrix } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { orthonormalisingMap } from '../../linalg/orthonormal.ts';
import type { Groups, PathReplicate, Scaling } from '../backend.ts';
import { View } from './view.ts';

/** An orthonormal basis of each group's columns in one view, as combinations of those columns. */
export interface GroupBasis {
  ranks: Uint32Array;
  /** The penalty's multipliers, with defaults filled in. */
  weights: Float64Array;
  /** For each group in turn, and each of its basis vectors, a factor for each of its columns. */
  maps: Float64Array;
  /** Where each group's factors begin in `maps`. */
  mapStarts: Uint32Array;
}

export function buildGroupBasis(view: View, { positions, starts, weights }: Groups): GroupBasis {
  const count = weights.length;
  const ranks = new Uint32Array(count);
  const mapStarts = new Uint32Array(count);
  const maps: number[] = [];
  for (let g = 0; g < count; g++) {
    const map = orthonormalisingMap(starts[g + 1] - starts[g], view.length, (c, out) => {
      const position = positions[starts[g] + c];
      if (view.norm(position) > 0) view.load(position, out);
      else heap.f64.fill(0, out, out + view.length);
    });
    ranks[g] = map.length;
    mapStarts[g] = maps.length;
    for (const vector of map) for (const factor of vector) maps.push(factor);
  }
  const filled = weights.map((weight, g) => (Number.isNaN(weight) ? Math.sqrt(ranks[g]) : weight));
  return { ranks, weights: filled, maps: Float64Array.from(maps), mapStarts };
}

/** For the GPU, since ranks must be decided in f64. */
export function groupBasisOf(matrix: Matrix, scaling: Scaling, replicate: PathReplicate): GroupBasis {
  return buildGroupBasis(new View(matrix, replicate, scaling), replicate.groups as Groups);
}
