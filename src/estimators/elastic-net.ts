import type { DesignInput } from '../data/design.ts';
import type { Responses } from '../data/input.ts';
import { parseOptions, v } from '../data/options.ts';
import { alphaOption, type FitOptions, fitOptions } from './fit-options.ts';
import { fitPaths } from './paths.ts';

export interface ElasticNetOptions extends FitOptions {
  /** The lasso's share of the penalty, from 0 (ridge) to 1 (lasso). Default: 0.5. */
  alpha?: number;
}

const plainSchema = v.strictObject(fitOptions);
const elasticNetSchema = v.strictObject({ ...fitOptions, alpha: v.optional(alphaOption, 0.5) });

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
