import { indices } from '../data/indices.ts';
import { RandomStream } from '../data/random.ts';
import type { Task } from '../engine/threads/pool.ts';
import { indexOfLeast, mallowsCp } from '../selection/criteria.ts';
import { groupEnergies, nullExcess, sumsLeftOut, thresholdPath } from '../selection/signal-plus-noise.ts';

/** The simulation of Marquis and Jansen (2022). */
export interface MirrorSimulation {
  /** The number of blocks of coefficients. Default: 250. */
  blocks: number;
  /** Coefficients in a block. Default: 20. */
  blockSize: number;
  /** For each kind of block, the probability that a coefficient in it is nonzero. Default: 0.95, 0.8, 0.5, 0.05, 0. */
  activities: readonly number[];
  /** How often each kind occurs, in proportion. Default: 0.02, 0.02, 0.01, 0.2, 0.75. */
  shares: readonly number[];
  /** The scale of the nonzero coefficients' Laplace distribution. Default: 5. */
  scale: number;
  /** The standard deviation of the noise. Default: 1. */
  sigma: number;
  /** Selection keeps or drops consecutive groups of each of these sizes in turn. Default: 20, 5, 2, 1. */
  groupSizes: readonly number[];
  /** Default: a new one, which the result reports. */
  seed: number;
}

export const CURVES = ['predictionError', 'cp', 'oracle', 'correctedCp'] as const;
/** What a model's size can be chosen by. The prediction error is not known in practice, and gives the best size. */
export const CHOOSERS = ['predictionError', 'cp', 'correctedCp'] as const;

/** Sums over some runs, at one group size. */
export interface MirrorSums {
  /** In the order of `CURVES`, each with an entry for every number of groups. */
  curves: Float64Array[];
  /** In the order of `CHOOSERS`: the size chosen, and its loss over the best size's. */
  sizes: Float64Array;
  lossRatios: Float64Array;
}

function drawSignal(
  { blocks, blockSize, activities, shares, scale }: MirrorSimulation,
  random: RandomStream,
): Float64Array {
  const signal = new Float64Array(blocks * blockSize);
  const total = shares.reduce((sum, share) => sum + share);
  for (let block = 0; block < blocks; block++) {
    let kind = 0;
    for (let left = total * random.uniform() - shares[0]; left >= 0 && kind < shares.length - 1; )
      left -= shares[++kind];
    for (let k = 0; k < blockSize && activities[kind] > 0; k++) {
      if (random.uniform() < activities[kind])
        signal[block * blockSize + k] = -scale * random.sign() * Math.log(1 - random.uniform());
    }
  }
  return signal;
}

/** Adds up runs at one group size. */
class MirrorTally {
  readonly sums: MirrorSums;
  private readonly groups;
  private readonly excessAt;
  private readonly latest: Record<(typeof CURVES)[number], Float64Array>;

  constructor(
    private readonly n: number,
    private readonly groupSize: number,
    private readonly sigma: number,
  ) {
    const models = n / groupSize + 1;
    this.groups = { positions: indices(n), starts: indices(models).map((g) => g * groupSize) };
    this.excessAt = nullExcess(this.groups, sigma);
    const curve = () => new Float64Array(models);
    this.latest = { predictionError: curve(), cp: curve(), oracle: curve(), correctedCp: curve() };
    this.sums = {
      curves: CURVES.map(curve),
      sizes: new Float64Array(CHOOSERS.length),
      lossRatios: new Float64Array(CHOOSERS.length),
    };
  }

  add(signal: Float64Array, noise: Float64Array, y: Float64Array): void {
    const { n, groupSize, sigma, groups, latest, sums } = this;
    const signals = groupEnergies(signal, groups);

    /** A kept group errs by its noise, and a dropped one by its signal. */
    function fillErrors(errors: Float64Array, order: Uint32Array, noises: Float64Array): void {
      const missed = sumsLeftOut(signals, order);
      for (let kept = 0, admitted = 0; kept < errors.length; kept++) {
        errors[kept] = (admitted + missed[kept]) / n;
        if (kept < order.length) admitted += noises[order[kept]];
      }
    }
    const { order, sizes, lambdas, residualSquares } = thresholdPath(groupEnergies(y, groups), groups);
    fillErrors(latest.predictionError, order, groupEnergies(noise, groups));
    // The oracle's choice ignores the noise, so the noise it admits can be replaced by its mean.
    fillErrors(
      latest.oracle,
      thresholdPath(signals, groups).order,
      new Float64Array(signals.length).fill(groupSize * sigma ** 2),
    );
    for (let kept = 0; kept < sizes.length; kept++) {
      latest.cp[kept] = mallowsCp(residualSquares[kept], sizes[kept], n, sigma);
      latest.correctedCp[kept] = mallowsCp(residualSquares[kept], sizes[kept] + this.excessAt(lambdas[kept]), n, sigma);
    }

    for (const [c, name] of CURVES.entries()) {
      const [sum, values] = [sums.curves[c], latest[name]];
      for (let kept = 0; kept < values.length; kept++) sum[kept] += values[kept];
    }
    const picks = CHOOSERS.map((name) => indexOfLeast(latest[name], Math.floor(n / 2 / groupSize) + 1));
    const best = latest.predictionError[picks[0]];
    for (const [c, pick] of picks.entries()) {
      sums.sizes[c] += sizes[pick];
      sums.lossRatios[c] += latest.predictionError[pick] === best ? 1 : latest.predictionError[pick] / best;
    }
  }
}

/** Sums consecutive runs, for each group size. Every group size sees the same draws. */
export const mirrorTask: Task<MirrorSimulation, { first: number; count: number }, MirrorSums[]> = {
  name: 'mirror',
  run(_, simulation, ranges) {
    const { blocks, blockSize, groupSizes, sigma, seed } = simulation;
    const n = blocks * blockSize;
    const noise = new Float64Array(n);
    const y = new Float64Array(n);
    return ranges.map(({ first, count }) => {
      const tallies = groupSizes.map((groupSize) => new MirrorTally(n, groupSize, sigma));
      for (let run = first; run < first + count; run++) {
        const random = new RandomStream(seed, 'mirror', run);
        const signal = drawSignal(simulation, random);
        for (let i = 0; i < n; i++) {
          noise[i] = sigma * random.normal();
          y[i] = signal[i] + noise[i];
        }
        for (const tally of tallies) tally.add(signal, noise, y);
      }
      return tallies.map((tally) => tally.sums);
    });
  },
};
