/** One simulated data set of the zonal study. */
import { Design, matrixOf } from '../data/design.ts';
import { indices } from '../data/indices.ts';
import { columnOf, type Matrix } from '../data/matrix.ts';
import type { RandomStream } from '../data/random.ts';
import { rankReplicates } from '../engine/cpu/rank.ts';
import { addScaled } from '../linalg/least-squares.ts';

export interface ZonalSimulation {
  /** The samples and variables of a simulated design. Default: 200 and 300. */
  n: number;
  p: number;
  /** In a simulated design, the correlation of the inactive proxy with the sum of the small variables. Default: 0.7. */
  correlation: number;
  /** How many coefficients are large, and their size. Default: 3, of size 2. */
  largeCount: number;
  largeSize: number;
  /** How many coefficients are small. Default: 4. */
  smallCount: number;
}

/** The active variables, with the coefficient of each for a size of 1, on the data's own scale. */
export interface Planted {
  matrix: Matrix;
  large: Map<number, number>;
  small: Map<number, number>;
}

/** Independent standard normal columns: the large variables, the small ones, a proxy for those, and noise. */
export function plantInSimulated(simulation: ZonalSimulation, random: RandomStream): Planted {
  const { n, p, correlation, largeCount, smallCount } = simulation;
  const data = new Float64Array(n * p);
  for (let k = 0; k < data.length; k++) data[k] = random.normal();
  const column = (j: number) => data.subarray(j * n, (j + 1) * n);
  const actives = Array.from(indices(largeCount + smallCount), (j): [number, number] => [j, 1]);
  const small = new Map(actives.slice(largeCount));
  const proxy = column(actives.length);
  for (let i = 0; i < n; i++) proxy[i] *= Math.sqrt(1 - correlation ** 2);
  for (const j of small.keys()) addScaled(proxy, correlation / Math.sqrt(smallCount), column(j));
  const matrix = matrixOf(new Design({ data, shape: [n, p], order: 'column-major' }));
  return { matrix, large: new Map(actives.slice(0, largeCount)), small };
}

/** A random column is the proxy, and its closest neighbours are the small variables, signed to agree with it. */
export function plantInDesign(
  matrix: Matrix,
  usable: Uint32Array,
  simulation: ZonalSimulation,
  random: RandomStream,
): Planted {
  const { largeCount, smallCount } = simulation;
  const deck = usable.slice();
  const [proxy, ...large] = random.deal(deck, 1 + largeCount);
  const replicate = { y: columnOf(matrix, proxy).subarray(0, matrix.n), columns: deck.subarray(1 + largeCount) };
  const [{ positions, scores }] = rankReplicates(matrix, { score: 'correlation', keep: smallCount }, [replicate]);
  const small = Array.from(positions, (position) => replicate.columns[position]);
  return {
    matrix,
    large: new Map(large.map((j) => [j, random.sign() / matrix.scales[j]])),
    small: new Map(small.map((j, k) => [j, (scores[k] < 0 ? -1 : 1) / matrix.scales[j]])),
  };
}

/** The nonzero coefficients at these sizes, and the mean response that they give. */
export function signalOf({ matrix, large, small }: Planted, largeSize: number, smallSize: number) {
  const sized = (units: Map<number, number>, size: number) =>
    size === 0 ? [] : [...units].map(([j, unit]): [number, number] => [j, unit * size]);
  const beta = new Map([...sized(large, largeSize), ...sized(small, smallSize)]);
  const mean = new Float64Array(matrix.n);
  for (const [j, coefficient] of beta) addScaled(mean, coefficient * matrix.scales[j], columnOf(matrix, j));
  return { beta, mean };
}
