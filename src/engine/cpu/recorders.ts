import type { Fit, PathReplicate, Summaries, Summary } from '../backend.ts';
import type { View } from './view.ts';
import type { Member } from './working-set.ts';

interface Solution extends Pick<Fit, 'lambda' | 'devianceRatio' | 'kkt'> {
  support: Member[];
}

/** Builds one kind of summary from the solutions along a path. */
interface Recorder<S extends Summary> {
  summary: Summaries[S];
  record(solution: Solution): void;
}

export const recorders: { [S in Summary]: (view: View, replicate: PathReplicate) => Recorder<S> } = {
  coefficients(view) {
    const fits: Fit[] = [];
    const betaAt = new Float64Array(view.width);
    function record({ support, ...quality }: Solution): void {
      for (const member of support) betaAt[member.position] = member.beta;
      // A typed array sorts without calling back.
      const positions = Array.from(new Uint32Array(support.map((member) => member.position)).sort());
      const betas = positions.map((position) => betaAt[position]);
      fits.push({ ...quality, ...view.unscale(positions, betas) });
    }
    return { summary: { fits }, record };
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
    return { summary: { sizes, hits }, record };
  },
};
