/** Every public function as a job: its library call, its command, and the same work in R. */
import type * as Lassoscreen from '../src/index.ts';
import type { Sample } from './shapes.ts';

/** R expressions, each with the number of times that the job does its work. */
export type PeerWork = [expression: string, times: number][];

export interface Job {
  name: string;
  /** About how many lasso paths' work it is, which decides the shapes that it is run on. */
  paths(n: number, p: number): number;
  call: Call;
  /** After the file's name. The file has the columns `y` and `class` too. */
  command?: [name: string, flags: string];
  peer?(n: number, p: number): PeerWork;
}

/** A call from a raw array, so that checking and standardising count. It is plain data, which a browser can be sent. */
export interface Call {
  name: keyof typeof Lassoscreen;
  /** The field of the result that the backends should agree on. */
  digest: string;
  options: Record<string, unknown>;
  /** Makes it a batch of this many responses, each a rotation of the first. */
  responses?: number;
}

export interface Outcome {
  kkt: number;
  digest: unknown;
}

/** It also runs in the browser, so it uses nothing from outside itself. */
export async function runCall(
  library: object,
  { name, digest, options, responses }: Call,
  sample: Sample,
  common: object,
): Promise<Outcome> {
  const { x, y, classes } = sample;
  const p = x.shape[1];
  const model = { lambda: 1, intercept: 0, coefficients: { indices: [0, 7, 99], values: [1, 2, 3] }, p, names: null };
  const groups = name === 'groupLasso' && { groups: Array.from({ length: p }, (_, j) => Math.floor(j / 5)) };
  const batch = responses ? Array.from({ length: responses }, (_, k) => y.map((_, i) => y[(i + k) % y.length])) : null;
  const inputs =
    name === 'predict'
      ? [model, x]
      : [x, options.family ? classes : (batch ?? y), { ...common, ...options, ...groups }];
  const [result] = [await Reflect.get(library, name)(...inputs)].flat();
  return { kkt: result.kkt ?? 0, digest: result[digest] ?? result };
}

const NUMBER = '--response y --ignore class';
const CLASSES = '--response class --ignore y';
const once = (expression: string) => (): PeerWork => [[expression, 1]];

const call = (name: Call['name'], digest: string, options = {}): Call => ({ name, digest, options });
/** With groups of one, grpreg's penalties are SCAD and MCP. */
const concave = (penalty: string, gamma: number) =>
  once(`grpreg::grpreg(x, y, penalty = "${penalty}", gamma = ${gamma}, lambda.min = if (n < p) 0.01 else 1e-4)$df`);
const seed = 1;
const family = 'binomial';

export const JOBS: Job[] = [
  {
    name: 'screen, lasso',
    paths: () => 0.5,
    call: call('screen', 'scores'),
    command: ['screen', NUMBER],
    peer: once('glmnet(x, y, dfmax = n %/% 2)'),
  },
  {
    name: 'screen, sis',
    paths: () => 0.2,
    call: call('screen', 'scores', { method: 'sis' }),
    command: ['screen', `${NUMBER} --method sis`],
    peer: once('order(-abs(cor(x, y)))'),
  },
  {
    name: 'screen, isis',
    paths: () => 5,
    call: call('screen', 'scores', { method: 'isis' }),
    command: ['screen', `${NUMBER} --method isis`],
  },
  // One product of 2000·n·p operations, which shows how near the GPU's tiled kernel comes to its peak.
  {
    name: 'screen, sis of 1000 responses',
    paths: () => 20,
    call: { ...call('screen', 'scores', { method: 'sis', keep: 10 }), responses: 1000 },
  },
  { name: 'lasso', paths: () => 1, call: call('lasso', 'devianceRatios'), peer: once('glmnet(x, y)') },
  {
    name: 'elasticNet, α = 0.5',
    paths: () => 1,
    call: call('elasticNet', 'devianceRatios'),
    peer: once('glmnet(x, y, alpha = 0.5)'),
  },
  {
    name: 'elasticNet, α = 0.05',
    paths: () => 5,
    call: call('elasticNet', 'devianceRatios', { alpha: 0.05 }),
    peer: once('glmnet(x, y, alpha = 0.05)'),
  },
  { name: 'ridge', paths: () => 20, call: call('ridge', 'devianceRatios'), peer: once('glmnet(x, y, alpha = 0)') },
  {
    name: 'lasso, binomial',
    paths: () => 2,
    call: call('lasso', 'devianceRatios', { family }),
    peer: once('glmnet(x, classes, "binomial")'),
  },
  {
    name: 'adaptiveLasso',
    paths: (n) => 1 + n / 100,
    call: call('adaptiveLasso', 'devianceRatios'),
    peer: once('glmnet(x, y, penalty.factor = 1 / abs(glmnet(x, y, alpha = 0, lambda = 1)$beta[, 1]))$df'),
  },
  {
    name: 'scad',
    paths: () => 3,
    call: call('scad', 'devianceRatios'),
    peer: concave('grSCAD', 3.7),
  },
  {
    name: 'mcp',
    paths: () => 3,
    call: call('mcp', 'devianceRatios'),
    peer: concave('grMCP', 3),
  },
  {
    name: 'groupLasso',
    paths: () => 8,
    call: call('groupLasso', 'devianceRatios'),
    peer: once('grpreg::grpreg(x, y, (seq_len(p) - 1) %/% 5 + 1)$df'),
  },
  {
    name: 'crossValidate',
    paths: () => 11,
    call: call('crossValidate', 'meanLoss', { seed }),
    command: ['fit', `${NUMBER} --select cv`],
    peer: once('cv.glmnet(x, y)$glmnet.fit'),
  },
  {
    name: 'crossValidate, binomial',
    paths: () => 22,
    call: call('crossValidate', 'meanLoss', { seed, family }),
    command: ['fit', CLASSES],
    peer: once('cv.glmnet(x, classes, family = "binomial")$glmnet.fit'),
  },
  {
    name: 'selectModel',
    paths: () => 30,
    call: call('selectModel', 'selected', { seed }),
    command: ['fit', NUMBER],
    peer: () => [['glmnet(x, y, dfmax = n %/% 2)', 41]],
  },
  { name: 'predict', paths: () => 0.1, call: call('predict', '0') },
  {
    name: 'multiSplit',
    paths: () => 500,
    call: call('multiSplit', 'pValues', { seed }),
    command: ['infer', NUMBER],
    peer: () => [['rows <- half(); cv.glmnet(x[rows, ], y[rows])$cvm', 100]],
  },
  {
    name: 'multiSplit, binomial',
    paths: () => 1000,
    call: call('multiSplit', 'pValues', { seed, family }),
    command: ['infer', CLASSES],
    peer: () => [['rows <- half(); cv.glmnet(x[rows, ], classes[rows], family = "binomial")$cvm', 100]],
  },
  {
    name: 'multiSplit, 10000 splits',
    paths: () => 50_000,
    call: call('multiSplit', 'pValues', { seed, splits: 10_000 }),
  },
  {
    name: 'stabilitySelection',
    paths: () => 20,
    call: call('stabilitySelection', 'frequencies', { seed }),
    command: ['infer', `${NUMBER} --method stability`],
    peer: () => [['rows <- half(); glmnet(x[rows, ], y[rows], pmax = 20)$df', 100]],
  },
  {
    name: 'debiasedLasso',
    paths: (_, p) => p + 1000,
    call: call('debiasedLasso', 'estimates', { seed }),
    command: ['infer', `${NUMBER} --method debiased`],
    peer: (_, p) => [
      ['j <- sample(p, 1); cv.glmnet(x[, -j], x[, j] / sd(x[, j]), lambda = 0.9^(0:31))$cvm', 100],
      ['j <- sample(p, 1); glmnet(x[, -j], x[, j] / sd(x[, j]), lambda = 0.05)$df', p],
    ],
  },
  {
    name: 'ridgeProjection',
    paths: (n, p) => 11 + p / 20 + n / 10,
    call: call('ridgeProjection', 'estimates', { seed }),
    command: ['infer', `${NUMBER} --method ridge`],
  },
  { name: 'refitBias', paths: () => 1, call: call('refitBias', 'sigma', { selected: [0, 7, 99] }) },
  {
    name: 'diagnoseDesign',
    paths: (_, p) => 30 + Math.min(p / 20, 100),
    call: call('diagnoseDesign', 'support', { seed }),
    command: ['diagnose', NUMBER],
  },
];
