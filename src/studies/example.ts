import { indices } from '../data/indices.ts';
import { parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { RandomStream } from '../data/random.ts';

export interface SimulationOptions {
  /** Samples. Default: 100. */
  n?: number;
  /** Genes. Default: 5,000. */
  p?: number;
  /** Genes that affect the response. Default: 5. */
  actives?: number;
  /** The root mean square of the signal, over the standard deviation of the noise. Default: 4. */
  snr?: number;
  /** Default: 1. */
  seed?: number;
}

export interface SimulatedData {
  /** One row for each sample. */
  x: number[][];
  y: number[];
  names: string[];
  /** The active genes, ascending. */
  truth: number[];
}

const MODULE_SIZE = 50;

const schema = v.strictObject({
  n: v.optional(wholeNumber(2, 100_000), 100),
  p: v.optional(wholeNumber(1, 1_000_000), 5000),
  actives: v.optional(wholeNumber(1), 5),
  snr: v.optional(positive, 4),
  seed: v.optional(wholeNumber(0), 1),
});

/**
 * Simulated log expression with a known truth. Genes come in modules of 50 that share a factor,
 * and each has its own level and spread. Every active gene has an effect of ±1 standard deviation.
 */
export function simulateExpression(options: SimulationOptions = {}): SimulatedData {
  const { n, p, actives, snr, seed } = parseOptions(schema, options);
  const random = new RandomStream(seed, 'expression', 0);
  const genes = Array.from({ length: p }, () => ({
    level: 8 + 1.5 * random.normal(),
    spread: 0.3 + 0.7 * random.uniform(),
    loading: 0.8 * random.uniform() * random.sign(),
  }));
  const truth = Array.from(random.deal(indices(p), Math.min(actives, p)).sort());
  const effects = truth.map(() => random.sign());

  const x = Array.from({ length: n }, () => {
    let factor = 0;
    return genes.map(({ level, spread, loading }, j) => {
      if (j % MODULE_SIZE === 0) factor = random.normal();
      return level + spread * (loading * factor + Math.sqrt(1 - loading ** 2) * random.normal());
    });
  });
  const noise = Math.sqrt(truth.length) / snr;
  const y = x.map((row) =>
    truth.reduce(
      (sum, j, k) => sum + (effects[k] * (row[j] - genes[j].level)) / genes[j].spread,
      noise * random.normal(),
    ),
  );
  return { x, y, names: genes.map((_, j) => `gene${j + 1}`), truth };
}
