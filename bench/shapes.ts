/** The data sets that every function is timed on. Each is made once, and passed on as a file of f64 values. */
import { columnsOf } from '../src/data/design.ts';
import { RandomStream } from '../src/data/random.ts';
import { autoregressive, loadDatasets } from './data.ts';
import { quantile } from './simulation.ts';

export interface Shape {
  name: string;
  n: number;
  p: number;
  /** The columns, one after another, and perhaps a response of their own. */
  make(random: RandomStream, folder: string): Promise<{ data: Float64Array; y?: number[] }>;
}

export interface Sample {
  x: { data: Float64Array; shape: [number, number]; order: 'column-major' };
  y: number[];
  /** Whether `y` is above its median. */
  classes: number[];
}

function banded(n: number, p: number): Shape {
  return { name: `${n} × ${p}`, n, p, make: async (random) => autoregressive(n, p, 0.5, random) };
}

/** Blocks of 50 columns that correlate by 0.9. */
function blocks(n: number, p: number): Shape {
  async function make(random: RandomStream) {
    const factors = Float64Array.from({ length: (n * p) / 50 }, () => random.normal());
    const factorAt = (k: number) => factors[Math.floor(k / n / 50) * n + (k % n)];
    return { data: Float64Array.from({ length: n * p }, (_, k) => 3 * factorAt(k) + random.normal()) };
  }
  return { name: `blocks, ${n} × ${p}`, n, p, make };
}

/** Counts of an allele of frequency 0.05 to 0.5, on two chromosomes with linkage between neighbours. */
function genotypes(n: number, p: number): Shape {
  async function make(random: RandomStream) {
    const [first, second] = [0, 1].map(() => autoregressive(n, p, 0.9, random).data);
    const cuts = Float64Array.from({ length: p }, () => 1.64 * random.uniform());
    return {
      data: first.map((value, k) => +(value > cuts[Math.floor(k / n)]) + +(second[k] > cuts[Math.floor(k / n)])),
    };
  }
  return { name: `genotypes, ${n} × ${p}`, n, p, make };
}

const riboflavin: Shape = {
  name: 'riboflavin',
  n: 71,
  p: 4088,
  async make(_, folder) {
    const { datasets } = await loadDatasets(folder);
    const { design, y } = datasets.find(({ design }) => design.p === riboflavin.p) as (typeof datasets)[0];
    const data = new Float64Array(design.n * design.p);
    columnsOf(design).read(0, design.p, data, design.n);
    return { data, y };
  },
};

export const SHAPES = [
  banded(50, 500),
  riboflavin,
  blocks(150, 5000),
  genotypes(400, 10_000),
  banded(200, 20_000),
  banded(5000, 200),
  banded(1000, 100_000),
];

/** The columns, then the response, then the classes. A simulated response has 20 coefficients of ±1 and unit noise. */
export async function makeSample({ n, p, make }: Shape, folder: string): Promise<Float64Array[]> {
  const random = new RandomStream(1, 'bench', n);
  const { data, y } = await make(random, folder);
  const actives = Array.from({ length: 20 }, (_, k) => Math.floor((k * p) / 20));
  const simulate = (i: number) => actives.reduce((sum, j, k) => sum + (-1) ** k * data[j * n + i], random.normal());
  const response = y ?? Array.from({ length: n }, (_, i) => simulate(i));
  const median = quantile(response, 0.5);
  return [data, Float64Array.from(response), Float64Array.from(response, (value) => Number(value >= median))];
}

/** It also runs in the browser, so it uses nothing from outside itself. */
export function unpackSample(buffer: ArrayBufferLike, n: number, p: number): Sample {
  const part = (start: number, length: number) => new Float64Array(buffer, 8 * start, length);
  return {
    x: { data: part(0, n * p), shape: [n, p], order: 'column-major' },
    y: Array.from(part(n * p, n)),
    classes: Array.from(part(n * p + n, n)),
  };
}
