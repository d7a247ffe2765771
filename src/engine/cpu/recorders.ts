import { heap } from '../../linalg/heap.ts';
import type { Fit, PathReplicate, Summaries, Summary } from '../backend.ts';
import type { Solution } from './follower.ts';
import type { View } from './view.ts';

/** Builds one kind of summary from the solutions along a path. */
interface Recorder<S extends Summary> {
  summary(): Summaries[S];
  record(solution: Solution, lambda: number, devianceRatio: number): void;
}

export const recorders: { [S in Summary]: (view: View, replicate: PathReplicate) => Recorder<S> } = {
  coefficients(view) {
    const fits: Fit[] = [];
    const betaAt = new Float64Array(view.width);
    function record({ support, df, kkt }: Solution, lambda: number, devianceRatio: number): void {
      for (const member of support) betaAt[member.position] = member.beta;
      // A typed array sorts without calling back.
      const positions = Array.from(new Uint32Array(support.map((member) => member.position)).sort());
      const betas = positions.map((position) => betaAt[position]);
      fits.push({ lambda, devianceRatio, df, kkt, ...view.unscale(positions, betas) });
    }
    return { summary: () => ({ fits }), record };
  },

  counts(view, { truth = [] }) {
    const isActive = new Uint8Array(view.width);
    for (const position of truth) isActive[position] = 1;
    const sizes: number[] = [];
    const hits: number[] = [];
    function record({ support }: Solution): void {
      let found = 0;
      for (const member of support) found += isActive[member.position];
      sizes.push(support.length);
      hits.push(found);
    }
    return { summary: () => ({ sizes: new Uint32Array(sizes), hits: new Uint32Array(hits) }), record };
  },

  losses(view, { heldOut = [] }) {
    const rows = [...heldOut.keys()].filter((row) => heldOut[row] > 0);
    const losses: number[] = [];
    function record({ support }: Solution): void {
      const errors = view.errorsAt(rows, support);
      losses.push(rows.reduce((sum, row, i) => sum + heldOut[row] * errors[i] * errors[i], 0));
    }
    return { summary: () => ({ losses }), record };
  },

  projections(view, { probe = [] }) {
    const unscaled = heap.copyOf(view.rows.map((row, i) => (probe[row] * view.response.scale) / view.rootWeights[i]));
    const dfs: number[] = [];
    const products: number[] = [];
    function record({ df, residual }: Solution): void {
      dfs.push(df);
      products.push(heap.dot(unscaled, residual, view.rows.length));
    }
    return { summary: () => ({ dfs, products }), record };
  },
};
