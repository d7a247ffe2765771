import {
  type Design,
  type DesignInput,
  designWarnings,
  identicalSetsAmong,
  matrixOf,
  toDesign,
} from '../data/design.ts';
import { type PerResponse, type Responses, readResponses } from '../data/input.ts';
import { numberWhere, parseOptions, v } from '../data/options.ts';
import type { Fit } from '../engine/backend.ts';
import { pathSeconds, ridgeSeconds } from '../engine/cost.ts';
import { type CommonResult, Session } from '../engine/session.ts';
import {
  constantResponseWarnings,
  type FitOptions,
  fitOptions,
  type ParsedFitOptions,
  readModel,
} from './fit-options.ts';

export interface ElasticNetOptions extends FitOptions {
  /** The lasso's share of the penalty, from 0 (ridge) to 1 (lasso). Default: 0.5. */
  alpha?: number;
}

/** The nonzero entries of a vector, with `indices` ascending. */
export interface SparseVector {
  indices: number[];
  values: number[];
}

/** A regularisation path. Every array but `identical` and `warnings` has one entry for each λ. */
export interface PathResult extends CommonResult {
  alpha: number;
  /** Decreasing, on glmnet's scale. */
  lambdas: number[];
  intercepts: number[];
  /** On the data's own scale. */
  coefficients: SparseVector[];
  /** The share of the response's variation that each fit explains. */
  devianceRatios: number[];
  /** The largest optimality violation over all variables and all λ, relative to max(λα, 0.01·g₀). */
  kkt: number;
  /** The sets of identical columns that have a member in some fit. */
  identical: number[][];
}

const plainSchema = v.strictObject(fitOptions);
const alpha = numberWhere('a number from 0 to 1', (value) => value >= 0 && value <= 1);
const elasticNetSchema = v.strictObject({ ...fitOptions, alpha: v.optional(alpha, 0.5) });

/** The lasso path (Tibshirani 1996), as `glmnet(x, y)` defines it. */
export async function lasso<Y extends Responses>(x: DesignInput, y: Y, options: FitOptions = {}) {
  return fitPaths(x, y, 1, parseOptions(plainSchema, options));
}

/** The elastic-net path (Zou and Hastie 2005), as `glmnet(x, y, alpha = alpha)` defines it. */
export async function elasticNet<Y extends Responses>(x: DesignInput, y: Y, options: ElasticNetOptions = {}) {
  const parsed = parseOptions(elasticNetSchema, options);
  return fitPaths(x, y, parsed.alpha, parsed);
}

/** The ridge path, as `glmnet(x, y, alpha = 0)` defines it. */
export async function ridge<Y extends Responses>(x: DesignInput, y: Y, options: FitOptions = {}) {
  return fitPaths(x, y, 0, parseOptions(plainSchema, options));
}

async function fitPaths<Y extends Responses>(
  x: DesignInput,
  y: Y,
  alpha: number,
  options: ParsedFitOptions,
): Promise<PerResponse<Y, PathResult>> {
  const design = toDesign(x);
  const { n, p } = design;
  const { responses, likeInput } = readResponses(y, n);
  const { shared, settings } = readModel(design, options);
  const replicates = responses.map((response) => ({ y: response, alpha, ...shared }));
  const closedForm = alpha === 0 && !shared.penaltyFactors?.includes(0) && !shared.lambdas?.includes(0);

  const each = closedForm ? ridgeSeconds(n, p, shared.lambdas?.length ?? settings.grid.count) : pathSeconds(n, p);
  const job = { replicates: replicates.length, seconds: replicates.length * each, hostShare: 0.7 };
  const session = await Session.open(options, job);
  session.warn(...designWarnings(design));
  const paths = await session.run((backend, control) =>
    closedForm
      ? backend.solveRidge(matrixOf(design), { ...settings, replicates }, control)
      : backend.solvePaths(matrixOf(design), { ...settings, replicates, summary: 'coefficients' }, control),
  );
  return likeInput(
    paths.map(({ fits, kkt }, k) => ({
      alpha,
      ...tabulateFits(design, fits),
      kkt,
      ...session.outcome(kkt, constantResponseWarnings(replicates[k], settings.intercept)),
    })),
  );
}

function tabulateFits(design: Design, fits: Fit[]) {
  return {
    lambdas: fits.map((fit) => fit.lambda),
    intercepts: fits.map((fit) => fit.intercept),
    coefficients: fits.map(({ indices, values }) => ({ indices, values })),
    devianceRatios: fits.map((fit) => fit.devianceRatio),
    identical: identicalSetsAmong(
      design,
      fits.map((fit) => fit.indices),
    ),
  };
}
