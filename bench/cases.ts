import { matrixOf } from '../src/data/design.ts';
import { columnOf } from '../src/data/matrix.ts';
import { RandomStream } from '../src/data/random.ts';
import {
  type CommonOptions,
  crossValidate,
  Design,
  elasticNet,
  mirrorStudy,
  screen,
  screeningStudy,
  selectModel,
} from '../src/index.ts';
import { combineSettings, drawTask, unpackDraws } from '../src/studies/scenario.ts';
import { autoregressive, type Dataset } from './data.ts';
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

const SEED = 1;
/** glmnet is timed on this many runs of each scenario, and scaled up. */
const PEER_RUNS = 10;

/** A design's standardised columns. */
function columnMajor(design: Design) {
  const data = new Float64Array(design.n * design.p);
  for (let j = 0; j < design.p; j++) data.set(columnOf(matrixOf(design), j).subarray(0, design.n), j * design.n);
  return data;
}

/** The first runs of the very draws that the study solves. */
function studyJob(design: Design): PeerJob {
  const { n, p } = design;
  const matrix = matrixOf(design);
  const data = columnMajor(design);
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
  const x = autoregressive(n, p, 0.5, random);
  const { data } = x;
  const actives = Array.from({ length: 20 }, (_, k) => Math.floor((k * p) / 20));
  const signal = (i: number) => actives.reduce((sum, j, k) => sum + (-1) ** k * data[j * n + i], 0);
  const ys = Array.from({ length: responses }, () => Array.from({ length: n }, (_, i) => signal(i) + random.normal()));
  return { x, ys };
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

/** Ten folds from a raw array, beside `cv.glmnet`. */
function crossValidationCase(name: string, data: () => { x: ReturnType<typeof autoregressive>; y: number[] }): Case {
  function prepare() {
    const { x, y } = data();
    const fits = Array.from({ length: x.data.length > 1e6 ? 1 : 7 }, () => ({ alpha: 1, y }));
    return {
      run: (options: CommonOptions) => crossValidate(x, y, { ...options, seed: SEED }),
      peer: () => timeGlmnet([{ n: y.length, data: x.data, maxSize: 0, folds: 10, fits }]),
    };
  }
  return { name: `10-fold CV, ${name}`, prepare };
}

function simulatedCrossValidation(n: number, p: number): Case {
  return crossValidationCase(`${n} × ${p}`, () => {
    const { x, ys } = simulate(n, p, 1);
    return { x, y: ys[0] };
  });
}

export function selectionCases({ design, y }: Dataset): Case[] {
  const x = { data: columnMajor(design), shape: [design.n, design.p], order: 'column-major' } as const;
  return [
    crossValidationCase(design.name as string, () => ({ x, y })),
    simulatedCrossValidation(1000, 20_000),
    {
      name: `selectModel, ${design.name}`,
      prepare: () => ({ run: (options) => selectModel(x, y, { ...options, seed: SEED }) }),
    },
    {
      name: 'mirror study, 1000 runs',
      prepare: () => ({ run: async (options) => ({ ...(await mirrorStudy({ ...options, seed: SEED })), kkt: 0 }) }),
    },
  ];
}

/** A built design of 1000 × 100,000, which a GPU keeps between calls. */
function onHugeDesign(
  name: string,
  responses: number,
  run: (x: Design, ys: number[][], options: CommonOptions) => Promise<{ kkt: number }>,
): Case {
  function prepare() {
    const { x, ys } = simulate(1000, 100_000, responses);
    const design = new Design(x);
    return { run: (options: CommonOptions) => run(design, ys, options) };
  }
  return { name: `${name}, 1000 × 100000, built`, prepare };
}

/** Slow on a CPU, so they run only where there is a GPU, or when asked for by name. */
export const hugeCases = [
  simulatedCrossValidation(1000, 100_000),
  onHugeDesign('10-fold CV', 1, (x, [y], options) => crossValidate(x, y, { ...options, seed: SEED })),
  onHugeDesign(
    'sis of 1000 responses (200 GFLOP)',
    1000,
    async (x, ys, options) => (await screen(x, ys, { ...options, method: 'sis', keep: 10 }))[0],
  ),
];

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
