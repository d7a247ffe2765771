import {
  type Design,
  type DesignInput,
  designWarnings,
  identicalSetsAmong,
  matrixOf,
  toDesign,
} from '../data/design.ts';
import { type PerResponse, type Responses, readResponses } from '../data/input.ts';
import type { Label } from '../data/options.ts';
import type { Family, Fit, Path, PathReplicate, Summary } from '../engine/backend.ts';
import { replicateSeconds } from '../engine/cost.ts';
import { cpuBackend } from '../engine/cpu/backend.ts';
import { RULES } from '../engine/problem.ts';
import { type CommonOptions, type CommonResult, Session } from '../engine/session.ts';
import { checkFamily } from './families.ts';
import { constantResponseWarnings, type Model, type ParsedFitOptions, readModel } from './fit-options.ts';
import { groupsAmong } from './groups.ts';
import { type Penalty, withPenalty } from './penalties.ts';

/** The nonzero entries of a vector, with `indices` ascending. */
export interface SparseVector {
  indices: number[];
  values: number[];
}

/** A fit's coefficients as plain arrays. `Array.from` would take ten times as long. */
export function coefficientsOf(fit: Fit): SparseVector {
  const { length } = fit.indices;
  const [indices, values] = [new Array<number>(length), new Array<number>(length)];
  for (let k = 0; k < length; k++) {
    indices[k] = fit.indices[k];
    values[k] = fit.values[k];
  }
  return { indices, values };
}

/** The variables that a result was fitted on. */
export interface Variables {
  p: number;
  names: readonly string[] | null;
}

/** A regularisation path. */
export interface PathResult extends CommonResult, Variables {
  family: Family;
  penalty: Penalty;
  alpha: number;
  /** Decreasing, on glmnet's scale. The next four fields have an entry for each. */
  lambdas: number[];
  intercepts: number[];
  /** On the data's own scale. */
  coefficients: SparseVector[];
  /** The share of the response's variation, or deviance, that each fit explains. */
  devianceRatios: number[];
  /** The labels of the groups in each fit; null without groups. */
  selectedGroups: Label[][] | null;
  /** The largest optimality violation over all variables and all λ, relative to max(λα, 0.01·g₀). */
  kkt: number;
  /** The sets of identical columns that have a member in some fit. */
  identical: number[][];
}

/** One call's data and model, with its session open. */
export interface Fitting {
  design: Design;
  model: Model;
  session: Session;
}

/** Opens a session for `count` fits at each of `alphas`, of which `finished` are finished in f64. */
export async function openFitting(
  design: Design,
  model: Model,
  options: CommonOptions,
  work: { alphas: number[]; count: number; finished: number },
): Promise<Fitting> {
  const { alphas, count, finished } = work;
  const seconds = alphas.reduce(
    (sum, alpha) => sum + count * replicateSeconds(design.n, design.p, { ...model.shared, alpha }),
    0,
  );
  // Finishing a draft spares the CPU its scans, which are about half of its work.
  const session = await Session.open(options, {
    replicates: alphas.length * count,
    seconds,
    hostShare: (0.5 * finished) / count,
  });
  session.warn(...designWarnings(design));
  return { design, model, session };
}

export async function solveModel<S extends Summary>(
  fitting: Fitting,
  replicates: PathReplicate[],
  summary: S,
): Promise<Path<S>[]> {
  const { design, model, session } = fitting;
  return session.solvePaths(matrixOf(design), {
    ...model.settings,
    replicates: await withPenalty(session, matrixOf(design), replicates, model.penalty),
    summary,
  });
}

/** The smallest λ at which the lasso, or the group lasso, selects nothing. It takes one scan. */
export async function largestLambda({ design, model, session }: Fitting, y: Float64Array): Promise<number> {
  const first = { ...model.shared, y, alpha: 1, lambdas: undefined, refit: false, maxSteps: 1 };
  const replicates = await withPenalty(session, matrixOf(design), [first], model.penalty);
  const [{ fits }] = await cpuBackend.solvePaths(
    matrixOf(design),
    { ...model.settings, replicates, summary: 'coefficients' },
    session.quiet,
  );
  return fits[0].lambda;
}

export function pathResult(
  { design, model, session }: Fitting,
  replicate: PathReplicate,
  { fits, kkt }: Path<'coefficients'>,
): PathResult {
  const { grouping, settings } = model;
  const separated =
    replicate.family === 'binomial' &&
    fits[0].devianceRatio > RULES.ENOUGH_DEVIANCE &&
    replicate.penaltyFactors?.includes(0);
  const warnings = constantResponseWarnings(replicate, settings.intercept);
  if (separated)
    warnings.push('The unpenalised variables separate the classes, so their coefficients have no finite best value');
  const coefficients = fits.map(coefficientsOf);
  const supports = coefficients.map(({ indices }) => indices);
  return {
    family: model.shared.family,
    penalty: model.penalty,
    alpha: replicate.alpha,
    lambdas: fits.map((fit) => fit.lambda),
    intercepts: fits.map((fit) => fit.intercept),
    coefficients,
    devianceRatios: fits.map((fit) => fit.devianceRatio),
    selectedGroups: grouping ? supports.map((support) => groupsAmong(grouping, support)) : null,
    kkt,
    identical: identicalSetsAmong(design, supports),
    p: design.p,
    names: design.names,
    ...session.outcome(kkt, warnings),
  };
}

export async function fitPaths<Y extends Responses>(
  x: DesignInput,
  y: Y,
  alpha: number,
  options: ParsedFitOptions,
): Promise<PerResponse<Y, PathResult>> {
  const design = toDesign(x);
  const { responses, likeInput } = readResponses(y, design.n);
  const model = readModel(design, options, [alpha]);
  for (const response of responses) checkFamily(options.family, response, model.shared.weights);
  const count = responses.length;
  const fitting = await openFitting(design, model, options, { alphas: [alpha], count, finished: count });
  const replicates = responses.map((response) => ({ ...model.shared, y: response, alpha }));
  const paths = await solveModel(fitting, replicates, 'coefficients');
  return likeInput(paths.map((path, k) => pathResult(fitting, replicates[k], path)));
}
