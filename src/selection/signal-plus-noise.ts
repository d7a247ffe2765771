/** Selection when X is the identity: y = β + noise, and a group is kept if its score ‖yᵍ‖/√wᵍ is above λ. */
import type { Groups } from '../engine/backend.ts';
import { descendingOrder } from '../linalg/top-k.ts';

/** Groups whose members are listed as in the engine's `Groups`. */
type Partition = Pick<Groups, 'positions' | 'starts'>;

/** Each group's ‖values‖². */
export function groupEnergies(values: Float64Array, { positions, starts }: Partition): Float64Array {
  const energies = new Float64Array(starts.length - 1);
  for (let g = 0; g < energies.length; g++) {
    for (let k = starts[g]; k < starts[g + 1]; k++) energies[g] += values[positions[k]] * values[positions[k]];
  }
  return energies;
}

/** The models that keep the top 0, 1, 2, … groups. Arrays other than `order` have one entry for each model. */
export function thresholdPath(energies: Float64Array, { starts }: Partition) {
  const count = energies.length;
  const squaredScores = new Float64Array(count);
  for (let g = 0; g < count; g++) squaredScores[g] = energies[g] / (starts[g + 1] - starts[g]);
  const order = descendingOrder(squaredScores);
  const sizes = new Uint32Array(count + 1);
  const lambdas = new Float64Array(count + 1);
  for (let kept = 0; kept < count; kept++) {
    sizes[kept + 1] = sizes[kept] + starts[order[kept] + 1] - starts[order[kept]];
    lambdas[kept] = Math.sqrt(squaredScores[order[kept]]);
  }
  return { order, sizes, lambdas, residualSquares: sumsLeftOut(energies, order) };
}

/** For each model, the sum of `energies` over the groups that it leaves out. */
export function sumsLeftOut(energies: Float64Array, order: Uint32Array): Float64Array {
  const sums = new Float64Array(order.length + 1);
  for (let kept = order.length - 1; kept >= 0; kept--) sums[kept] = sums[kept + 1] + energies[order[kept]];
  return sums;
}

/**
 * The excess degrees of freedom of thresholding at λ, with every group taken to be noise:
 * Σ 2·(u/2)^(w/2)·exp(−u/2)/Γ(w/2) over all groups, where u = w·λ²/σ².
 */
export function nullExcess({ starts }: Partition, sigma: number): (lambda: number) => number {
  const counts = new Map<number, number>();
  for (let g = 1; g < starts.length; g++)
    counts.set(starts[g] - starts[g - 1], 1 + (counts.get(starts[g] - starts[g - 1]) ?? 0));
  const terms = [...counts].map(([size, count]) => ({
    half: size / 2,
    logFactor: Math.log(2 * count) - logGammaOfHalf(size),
  }));
  return (lambda) => {
    let excess = 0;
    for (const { half, logFactor } of terms) {
      const point = half * (lambda / sigma) ** 2;
      if (point > 0 && point < Number.MAX_VALUE) excess += Math.exp(logFactor + half * Math.log(point) - point);
    }
    return excess;
  };
}

/** ln Γ(size/2), by the recurrence from Γ(1) = 1 or Γ(½) = √π. */
function logGammaOfHalf(size: number): number {
  let sum = size % 2 ? Math.log(Math.PI) / 2 : 0;
  for (let argument = size / 2 - 1; argument > 0; argument--) sum += Math.log(argument);
  return sum;
}

/** The median of |Z|, and the variance of Z given |Z| < 2.5, for a standard normal Z. */
const MEDIAN_MAGNITUDE = 0.67449;
const TRIMMED_VARIANCE = 0.911256;

/** σ from the small values, which are noise if the signal is sparse. */
export function trimmedSigma(y: Float64Array): number {
  const magnitudes = y.map(Math.abs).sort();
  let sigma = (magnitudes[(y.length - 1) >> 1] + magnitudes[y.length >> 1]) / 2 / MEDIAN_MAGNITUDE;
  for (let round = 0; round < 10 && sigma > 0; round++) {
    const small = magnitudes.filter((magnitude) => magnitude < 2.5 * sigma);
    sigma = Math.sqrt(
      small.reduce((sum, magnitude) => sum + magnitude * magnitude, 0) / small.length / TRIMMED_VARIANCE,
    );
  }
  return sigma;
}
