import { kernels } from '../../linalg/kernels.ts';
import type { Fit, PathReplicate, Summaries, Summary } from '../backend.ts';
import type { Solution } from './follower.ts';
import { HeldOutRows } from './held-out.ts';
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
    const { origin, shift } = view.response;
    const [valueAt, units, means] = [0, 1, 2].map(() => new Float64Array(view.width));
    function record({ support, df, kkt, logistic }: Solution, lambda: number, devianceRatio: number): void {
      const indices = new Uint32Array(support.length);
      let ascending = true;
      for (let k = 0; k < support.length; k++) {
        const { position, beta } = support[k];
        if (units[position] === 0) [units[position], means[position]] = [view.unitOf(position), view.meanOf(position)];
        valueAt[position] = beta * units[position];
        indices[k] = position;
        ascending &&= k === 0 || indices[k - 1] < position;
      }
      if (!ascending) indices.sort();
      const values = new Float64Array(indices.length);
      let intercept = (logistic?.intercept ?? 0) + origin + shift;
      for (let k = 0; k < indices.length; k++) {
        values[k] = valueAt[indices[k]];
        intercept -= values[k] * means[indices[k]];
      }
      fits.push({ lambda, devianceRatio, df, kkt, indices, values, intercept });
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
    const held = new HeldOutRows(view, rows);
    const lossOf = LOSSES[measure ?? family ?? 'gaussian'];
    const losses: number[] = [];
    const record = (solution: Solution) => void losses.push(lossOf(values, held.predict(solution), weights));
    return { summary: () => ({ losses }), record };
  },

  projections(view) {
    const dfs: number[] = [];
    const products: number[] = [];
    function record({ df, residual }: Solution): void {
      dfs.push(df);
      products.push(kernels.dot(view.probe, residual, view.length));
    }
    return { summary: () => ({ dfs, products }), record };
  },
};
