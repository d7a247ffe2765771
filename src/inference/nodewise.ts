/** The regression of every column on all the others, on which the debiased lasso rests. */
import { type DesignInput, designWarnings, matrixOf, toDesign } from '../data/design.ts';
import { columnOf, distinctColumns, type Matrix } from '../data/matrix.ts';
import { parseOptions, positive, v, wholeNumber } from '../data/options.ts';
import { RandomStream } from '../data/random.ts';
import { pathSeconds } from '../engine/cost.ts';
import { penaltyLevels, STANDARD_SCALING, worstKkt } from '../engine/problem.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { covariatesOption, readCovariates } from '../estimators/fit-options.ts';
import { coefficientsOf, type SparseVector } from '../estimators/paths.ts';
import { covariateFactors } from '../estimators/screeners.ts';
import { addScaled } from '../linalg/least-squares.ts';
import { indexOfLeast } from '../selection/criteria.ts';
import { drawFolds, foldsOf } from '../selection/folds.ts';

export interface NodewiseOptions extends CommonOptions {
  /** The λ of all the regressions, for standardised columns. Default: the one of least pooled cross-validated error. */
  nodewiseLambda?: number;
  /** How many columns, drawn at random, that error is pooled over. Default: 100. */
  tuningColumns?: number;
  /** Columns that are in every model. They are not tested. */
  covariates?: readonly number[];
}

/** It depends on the design alone, so it serves any number of responses. */
export interface Nodewise extends CommonResult {
  lambda: number;
  /** For each standardised column, its coefficients on the others. Null for a column that is not tested. */
  coefficients: (SparseVector | null)[];
  covariates: number[];
  /** Tells its design from others. */
  fingerprint: string;
  seed: number;
  kkt: number;
}

export const nodewiseOptions = {
  ...commonOptions,
  nodewiseLambda: v.optional(positive),
  tuningColumns: v.optional(wholeNumber(1, 100_000), 100),
  covariates: covariatesOption,
};

const FOLDS = 10;
/** Correlations are at most 1, and so is the largest useful λ. Each step is a tenth lower. */
const GRID = { count: 66, minRatio: 0.001 };
/** The error is U-shaped and the low end is dear, so the grid is solved this far first, and further only if need be. */
const FIRST_STEPS = 32;

export function fingerprintOf(matrix: Matrix): string {
  let sum = 0;
  for (let j = 0; j < matrix.p; j++) sum += Math.abs(columnOf(matrix, j)[j % matrix.n]) * (1 + (j % 7));
  return `${matrix.n} ${matrix.p} ${sum.toPrecision(9)}`;
}

/** Solves all p nodewise lassos as one batch. */
export async function nodewiseLasso(x: DesignInput, options: NodewiseOptions = {}): Promise<Nodewise> {
  const plan = parseOptions(v.strictObject(nodewiseOptions), options);
  const design = toDesign(x);
  const matrix = matrixOf(design);
  const { n, p } = matrix;
  const { seed, tolerance } = plan;
  const covariates = readCovariates(design, plan.covariates);
  const nodes = distinctColumns(matrix, covariates);
  const count = plan.nodewiseLambda ? 0 : Math.min(plan.tuningColumns, nodes.length);
  const replicates = nodes.length + count * Math.min(FOLDS, n);
  const session = await Session.open(plan, {
    replicates,
    seconds: 0.4 * replicates * pathSeconds(n, p),
    hostShare: 0.3,
  });
  const settings = { ...STANDARD_SCALING, grid: GRID, tolerance };
  const penaltyFactors = covariateFactors(p, covariates);
  const regression = (node: number) => ({
    y: columnOf(matrix, node).slice(0, n),
    excluded: [node],
    alpha: 1,
    penaltyFactors,
  });

  async function tune(steps: number): Promise<number> {
    const weights = new Float64Array(n).fill(1 / n);
    const folds = foldsOf(drawFolds(weights, Math.min(FOLDS, n), seed, 0), weights);
    const lambdas = penaltyLevels({ alpha: 1 }, GRID, 1, 1).slice(0, steps);
    const sample = Array.from(new RandomStream(seed, 'nodes', 0).deal(nodes.slice(), count), regression);
    const replicates = sample.flatMap((node) =>
      folds.map(({ training, heldOut }) => ({ ...node, lambdas, weights: training, heldOut })),
    );
    const control = steps === FIRST_STEPS ? session.control : session.quiet;
    const paths = await session.solvePaths(matrix, { ...settings, replicates, summary: 'losses' }, control);
    const pooled = new Float64Array(steps);
    for (const [k, { losses }] of paths.entries()) addScaled(pooled, folds[k % folds.length].share, losses);
    const best = indexOfLeast(pooled);
    return best >= steps - 2 && steps < GRID.count ? tune(GRID.count) : lambdas[best];
  }
  const lambda = plan.nodewiseLambda ?? (await tune(FIRST_STEPS));

  const lambdas = Float64Array.of(lambda);
  const all = Array.from(nodes, (node) => ({ ...regression(node), lambdas }));
  const paths = await session.solvePaths(matrix, { ...settings, replicates: all, summary: 'coefficients' });
  const coefficients = new Array<SparseVector | null>(p).fill(null);
  for (const [k, { fits }] of paths.entries()) {
    const { indices, values } = coefficientsOf(fits[0]);
    coefficients[nodes[k]] = { indices, values: values.map((value, m) => value * matrix.scales[indices[m]]) };
  }
  const kkt = worstKkt(paths);
  return {
    lambda,
    coefficients,
    covariates,
    fingerprint: fingerprintOf(matrix),
    seed,
    kkt,
    ...session.outcome(kkt, designWarnings(design)),
  };
}

/** What the other columns leave of one. */
export function nodewiseResidual(matrix: Matrix, node: number, { indices, values }: SparseVector): Float64Array {
  const residual = columnOf(matrix, node).slice(0, matrix.n);
  for (const [k, j] of indices.entries()) addScaled(residual, -values[k], columnOf(matrix, j));
  return residual;
}
