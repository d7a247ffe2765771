import { type DesignInput, matrixOf, toDesign } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { type PerResponse, type Responses, readResponses } from '../data/input.ts';
import { parseOptions, v } from '../data/options.ts';
import { readCovariates } from '../estimators/fit-options.ts';
import type { Direction } from './correction.ts';
import {
  fingerprintOf,
  type Nodewise,
  type NodewiseOptions,
  nodewiseLasso,
  nodewiseOptions,
  nodewiseResidual,
} from './nodewise.ts';
import {
  inferByProjection,
  mergeOutcomes,
  type ProjectionOptions,
  type ProjectionResult,
  projectionOptions,
} from './projection.ts';

export interface DebiasedOptions extends ProjectionOptions, NodewiseOptions {
  /** The result of `nodewiseLasso` on this design, which spares most of the work. */
  nodewise?: Nodewise;
}

export interface DebiasedResult extends ProjectionResult {
  nodewiseLambda: number;
}

const schema = v.strictObject({
  ...nodewiseOptions,
  ...projectionOptions,
  nodewise: v.optional(
    v.custom<Nodewise>((value) => Array.isArray((value as Nodewise)?.coefficients), 'the result of nodewiseLasso'),
  ),
});

/**
 * The debiased lasso (Zhang and Zhang 2014; van de Geer, Bühlmann, Ritov and Dezeure 2014): an estimate,
 * an interval and a p-value for every variable, from all the samples.
 */
export async function debiasedLasso<Y extends Responses>(
  x: DesignInput,
  y: Y,
  options: DebiasedOptions = {},
): Promise<PerResponse<Y, DebiasedResult>> {
  const plan = parseOptions(schema, options);
  const { lambda, sigma, robust, significance, standIns, nodewise: given, ...forNodewise } = plan;
  const design = toDesign(x);
  const matrix = matrixOf(design);
  const { responses, likeInput } = readResponses(y, design.n);
  const covariates = readCovariates(design, plan.covariates);
  if (given && plan.nodewiseLambda) throw new OptionError('Give nodewise or nodewiseLambda, but not both');
  if (given && (given.fingerprint !== fingerprintOf(matrix) || String(given.covariates) !== String(covariates))) {
    throw new OptionError('nodewise must come from the same design, with the same covariates');
  }
  const nodewise = given ?? (await nodewiseLasso(design, forNodewise));

  function* directions(): Iterable<Direction> {
    for (const [variable, fit] of nodewise.coefficients.entries()) {
      if (fit) yield { variable, z: nodewiseResidual(matrix, variable, fit), leak: 0 };
    }
  }
  const results = await inferByProjection(design, responses, plan, directions());
  return likeInput(
    results.map((result) => ({
      ...result,
      nodewiseLambda: nodewise.lambda,
      kkt: Math.max(result.kkt, nodewise.kkt),
      ...mergeOutcomes(result, given ? result : nodewise),
    })),
  );
}
