import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { datasetName, loadTable } from '../src/cli/files.ts';
import { matrixOf } from '../src/data/design.ts';
import { columnOf } from '../src/data/matrix.ts';
import { RandomStream } from '../src/data/random.ts';
import { type CommonOptions, Design, elasticNet, screeningStudy, simulateExpression } from '../src/index.ts';
import { splitTable } from '../src/io/index.ts';
import { combineSettings, drawTask, unpackDraws } from '../src/studies/scenario.ts';
import { type Measurement, type PeerJob, timeGlmnet } from './peer.ts';

export interface Case {
  name: string;
  /** Makes the data, outside the timing. */
  prepare(): {
    run(options: CommonOptions): Promise<{ kkt: number }>;
    /** glmnet's time for the same work. */
    peer?(): Measurement;
  };
}

/** The samples and variables of the paper's eight data sets. */
const PAPER_SHAPES = [
  [71, 4088],
  [49, 7129],
  [72, 3571],
  [62, 2000],
  [102, 6033],
  [62, 4026],
  [63, 2308],
  [42, 5597],
];
const SEED = 1;
/** glmnet is timed on this many runs of each scenario, and scaled up. */
const PEER_RUNS = 10;

/** The CSV.gz files in `folder`, or else simulated designs of the paper's shapes. */
export async function loadDesigns(folder: string): Promise<{ designs: Design[]; source: string }> {
  if (!existsSync(folder)) {
    const designs = PAPER_SHAPES.map(
      ([n, p], seed) => new Design(simulateExpression({ n, p, seed }).x, { name: `${seed}` }),
    );
    return { designs, source: 'simulated' };
  }
  const designs: Design[] = [];
  for (const file of readdirSync(folder).filter((each) => each.endsWith('.csv.gz'))) {
    designs.push(splitTable(await loadTable(join(folder, file)), { response: 'y', name: datasetName(file) }).x);
  }
  return { designs, source: folder };
}

/** The first runs of the very draws that the study solves. */
function studyJob(design: Design): PeerJob {
  const { n, p } = design;
  const matrix = matrixOf(design);
  const data = new Float64Array(n * p);
  for (let j = 0; j < p; j++) data.set(columnOf(matrix, j).subarray(0, n), j * n);
  const ranges = combineSettings({}, p).map((setting) => ({ setting, first: 0, count: PEER_RUNS }));
  const packed = drawTask.run(matrix, { seed: SEED, dataset: design.name as string }, ranges);
  const draws = packed.flatMap((each, k) => unpackDraws(each, ranges[k], n));
  return {
    n,
    data,
    maxSize: Math.ceil(0.9 * n),
    fits: draws.flatMap((draw) => [1, 0.6, 0.3].map((alpha) => ({ ...draw, alpha }))),
  };
}

export function studyCases(designs: Design[], runs: number): Case[] {
  const paths = designs.length * 16 * runs * 3;
  const peer = () => {
    const { seconds, kkt } = timeGlmnet(designs.map(studyJob));
    return { seconds: seconds * paths, kkt };
  };
  const methods = ['lasso', 'lenet', 'henet'] as const;
  return [
    {
      name: `study, its ${paths} paths`,
      prepare: () => ({ run: (options) => screeningStudy(designs, { ...options, runs, seed: SEED, methods }), peer }),
    },
    {
      name: 'study, all five methods',
      prepare: () => ({ run: (options) => screeningStudy(designs, { ...options, runs, seed: SEED }) }),
    },
  ];
}

/** Columns with AR(1) correlation 0.5, 20 evenly spaced coefficients of ±1, and unit noise. */
function simulate(n: number, p: number, responses: number) {
  const random = new RandomStream(SEED, 'bench', n);
  const data = new Float64Array(n * p);
  for (let k = 0; k < data.length; k++)
    data[k] = k < n ? random.normal() : 0.5 * data[k - n] + Math.sqrt(0.75) * random.normal();
  const actives = Array.from({ length: 20 }, (_, k) => Math.floor((k * p) / 20));
  const signal = (i: number) => actives.reduce((sum, j, k) => sum + (-1) ** k * data[j * n + i], 0);
  const ys = Array.from({ length: responses }, () => Array.from({ length: n }, (_, i) => signal(i) + random.normal()));
  return { x: { data, shape: [n, p], order: 'column-major' } as const, ys };
}

/** Whole default paths from a raw array, so that checking and standardising count on both sides. */
function pathCase(n: number, p: number, alpha: number, responses = 1): Case {
  function prepare() {
    const { x, ys } = simulate(n, p, responses);
    return {
      async run(options: CommonOptions) {
        const fits = await elasticNet(x, ys, { ...options, alpha });
        return { kkt: Math.max(...fits.map((fit) => fit.kkt)) };
      },
      peer() {
        const fits = Array.from({ length: n * p > 1e6 ? 3 : 20 }, (_, k) => ({ alpha, y: ys[k % responses] }));
        const { seconds, kkt } = timeGlmnet([{ n, data: x.data, maxSize: 0, fits }]);
        return { seconds: seconds * responses, kkt };
      },
    };
  }
  const name = `${alpha === 1 ? 'lasso' : `α = ${alpha}`}, ${n} × ${p}${responses > 1 ? `, ${responses} responses` : ''}`;
  return { name, prepare };
}

export const pathCases = [
  pathCase(50, 500, 1),
  pathCase(71, 4088, 1),
  pathCase(71, 4088, 0.3),
  pathCase(71, 4088, 0.05),
  pathCase(71, 4088, 1, 500),
  pathCase(200, 20_000, 1),
  pathCase(1000, 20_000, 1),
  pathCase(1000, 20_000, 0.5),
  pathCase(5000, 200, 1),
];
