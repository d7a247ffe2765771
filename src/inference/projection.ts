/**
 * What the debiased lasso and the ridge projection share. Each corrects a lasso's coefficient βⱼ by
 * zⱼ·r/(zⱼ·xⱼ), where r is the lasso's residual and zⱼ a direction nearly orthogonal to the other columns.
 */
import { type Design, designWarnings, matrixOf } from '../data/design.ts';
import { flag, positive, v } from '../data/options.ts';
import { pathSeconds } from '../engine/cost.ts';
import { type CommonOptions, type CommonResult, commonOptions, Session } from '../engine/session.ts';
import { lasso } from '../estimators/elastic-net.ts';
import { covariatesOption } from '../estimators/fit-options.ts';
import { modelAt } from '../estimators/predict.ts';
import { covariateFactors } from '../estimators/screeners.ts';
import { crossValidate } from '../selection/cross-validate.ts';
import { falseDiscovery, holm, type PValues } from './adjust.ts';
import { Correction, type Direction } from './correction.ts';
import { CANDIDATES, type Candidate, conclude, type Finding, type Interval, significanceOption } from './findings.ts';
import { standInsBySplitting } from './stand-ins.ts';

export interface ProjectionOptions extends CommonOptions {
  /** The λ of the lasso that is corrected. Default: that of cross-validation's one-standard-error rule. */
  lambda?: number;
  /** The standard deviation of the noise. Default: from that lasso's residuals. */
  sigma?: number;
  /** Whether p-values and intervals use the errors that allow for unequal variances. Default: false. */
  robust?: boolean;
  /** Columns that are in every model. They are not tested. */
  covariates?: readonly number[];
  /** The familywise error rate, and the false discovery rate, to control. Default: 0.05. */
  significance?: number;
  /** Whether to look for stand-ins beyond identical columns. Default: true. */
  standIns?: boolean;
}

export interface ProjectionResult extends CommonResult {
  /** The result in sentences. */
  conclusion: string[];
  /** The significant variables, strongest first. Their intervals are unadjusted. */
  findings: Finding[];
  /** The best of the rest. */
  candidates: Candidate[];
  /**
   * This and the next six have an entry for each variable. Covariates, constant columns and all but the
   * first of identical columns are not tested, and have nulls.
   */
  estimates: (number | null)[];
  standardErrors: (number | null)[];
  robustStandardErrors: (number | null)[];
  /** For one variable chosen beforehand. They exclude 0 exactly when `rawPValues` are significant. */
  unadjustedIntervals: Interval[];
  rawPValues: PValues;
  /** Adjusted for the familywise error, by Holm's method. */
  pValues: PValues;
  /** Adjusted for the false discovery rate, by Benjamini and Yekutieli's. */
  qValues: PValues;
  /** The variables whose `qValues` are significant, ascending. */
  fdrSelected: number[];
  lambda: number;
  sigma: number;
  significance: number;
  seed: number;
  kkt: number;
}

export const projectionOptions = {
  ...commonOptions,
  lambda: v.optional(positive),
  sigma: v.optional(positive),
  robust: v.optional(flag, false),
  covariates: covariatesOption,
  significance: significanceOption,
  standIns: v.optional(flag, true),
};

export type ProjectionPlan = v.InferOutput<v.StrictObjectSchema<typeof projectionOptions, undefined>>;

async function firstLasso(design: Design, y: Float64Array, plan: ProjectionPlan) {
  const { backend, threads, signal, tolerance, seed, lambda } = plan;
  const options = { backend, threads, signal, tolerance, penaltyFactors: covariateFactors(design.p, plan.covariates) };
  const fitted = await (lambda
    ? lasso(design, y, { ...options, lambdas: [lambda] })
    : crossValidate(design, y, { ...options, seed }));
  const model = modelAt(fitted);
  const { indices, values } = model.coefficients;
  const beta = new Map(indices.map((j, k) => [j, values[k] * matrixOf(design).scales[j]]));
  return { lambda: model.lambda, beta, kkt: fitted.kkt, warnings: fitted.warnings };
}

/** Tests every variable for every response. Each direction is used for all responses and then let go. */
export async function inferByProjection(
  design: Design,
  responses: Float64Array[],
  plan: ProjectionPlan,
  directions: Iterable<Direction> | AsyncIterable<Direction>,
): Promise<ProjectionResult[]> {
  const matrix = matrixOf(design);
  const { significance, seed, tolerance, covariates } = plan;
  const firsts = await Promise.all(responses.map((y) => firstLasso(design, y, plan)));
  const corrections = firsts.map(({ beta }, k) => new Correction(matrix, plan, responses[k], beta));
  for await (const direction of directions) for (const correction of corrections) correction.test(direction);

  const job = { replicates: 50, seconds: 50 * pathSeconds(matrix.n >> 1, matrix.p), hostShare: 0.5 };
  const session = await Session.open({ ...plan, onProgress: undefined }, job);
  session.warn(...designWarnings(design));
  const screener = { matrix, session, tolerance, covariates, family: 'gaussian' as const };
  return Promise.all(
    corrections.map(async (correction, k): Promise<ProjectionResult> => {
      const { estimates, standardErrors, robustStandardErrors, rawPValues, unadjustedIntervals, sigma } = correction;
      const pValues = holm(rawPValues);
      const qValues = falseDiscovery(rawPValues);
      const ranked = [...pValues.keys()]
        .filter((j) => pValues[j] !== null)
        .sort((a, b) => (rawPValues[a] as number) - (rawPValues[b] as number));
      const count = ranked.filter((j) => (pValues[j] as number) <= significance).length;
      const best = ranked.slice(0, count + CANDIDATES).map((variable) => ({
        variable,
        pValue: pValues[variable] as number,
        estimate: estimates[variable] as number,
        interval: unadjustedIntervals[variable],
      }));
      const significant = best.splice(0, count);
      const sets = await standInsBySplitting(screener, responses[k], significant, plan);
      const findings = significant.map((each, m) => {
        const leaking = plan.standIns ? correction.leakingInto(each.variable, each.pValue) : [];
        return { ...each, standIns: [...new Set([...sets[m], ...leaking])].filter((j) => !covariates.includes(j)) };
      });
      const { lambda, kkt, warnings } = firsts[k];
      return {
        conclusion: conclude(design, findings, best, significance),
        ...{ findings, candidates: best, estimates, standardErrors, robustStandardErrors, unadjustedIntervals },
        ...{
          rawPValues,
          pValues,
          qValues,
          fdrSelected: ranked.filter((j) => (qValues[j] as number) <= significance).sort((a, b) => a - b),
        },
        ...{ lambda, sigma, significance, seed, kkt },
        ...mergeOutcomes(session.outcome(0), { backend: 'cpu', warnings }),
      };
    }),
  );
}

/** The outcome of a call that had several stages. */
export function mergeOutcomes(...stages: CommonResult[]): CommonResult {
  return {
    backend: stages.some(({ backend }) => backend === 'gpu') ? 'gpu' : 'cpu',
    warnings: [...new Set(stages.flatMap(({ warnings }) => warnings))],
  };
}
