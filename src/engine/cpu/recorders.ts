import { heap } from '../../linalg/heap.ts';
import type { Fit, PathReplicate, Summaries, Summary } from '../backend.ts';
import type { Solution } from './follower.ts';
import { LOSSES } from './losses.ts';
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
    function record({ support, df, kkt, logistic }: Solution, lambda: number, devianceRatio: number): void {
      for (const member of support) betaAt[member.position] = member.beta;
      // A typed array sorts without calling back.
      const positions = Array.from(new Uint32Array(support.map((member) => member.position)).sort());
      const betas = positions.map((position) => betaAt[position]);
      fits.push({ lambda, devianceRatio, df, kkt, ...view.unscale(positions, betas, logistic?.intercept) });
    }
    return { summary: () => ({ fits }), record };
  },

  scaled(view) {
    const betas = new Float64Array(view.width);
    function record({ support }: Solution): void {
      betas.fill(0);
      for (const { position, beta } of support) betas[position] = beta;
    }
    return { summary: () => ({ betas }), record };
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

  losses(view, { y, family, measure, heldOut = [] }) {
    const rows: number[] = [];
    for (let row = 0; row < heldOut.length; row++) if (heldOut[row] > 0) rows.push(row);
    const values = rows.map((row) => y[row] - view.response.origin);
    const weights = rows.map((row) => heldOut[row]);
    const lossOf = LOSSES[measure ?? family ?? 'gaussian'];
    const losses: number[] = [];
    const record = (solution: Solution) => void losses.push(lossOf(values, view.predictorsAt(rows, solution), weights));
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
