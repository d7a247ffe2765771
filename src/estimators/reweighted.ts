import type { DesignInput } from '../data/design.ts';
import type { Responses } from '../data/input.ts';
import { parseOptions, v } from '../data/options.ts';
import { type FitOptions, fitOptions, gammaOption } from './fit-options.ts';
import { fitPaths } from './paths.ts';

export interface ConcaveOptions extends FitOptions {
  /** Standardised coefficients beyond γ·λ are not shrunk. Default: 3.7 for SCAD and 3 for MCP, or four times that for two classes. */
  gamma?: number;
}

const plainSchema = v.strictObject(fitOptions);
const concaveSchema = v.strictObject({ ...fitOptions, gamma: gammaOption });

/** The adaptive lasso's path (Zou 2006), with weights from the minimal ridge. */
export async function adaptiveLasso<Y extends Responses>(x: DesignInput, y: Y, options: FitOptions = {}) {
  return fitPaths(x, y, 1, { ...parseOptions(plainSchema, options), penalty: 'adaptive' });
}

/** A path of stationary points under the SCAD penalty (Fan and Li 2001), each found from the last. */
export async function scad<Y extends Responses>(x: DesignInput, y: Y, options: ConcaveOptions = {}) {
  return fitPaths(x, y, 1, { ...parseOptions(concaveSchema, options), penalty: 'scad' });
}

/** A path of stationary points under the minimax concave penalty (Zhang 2010), each found from the last. */
export async function mcp<Y extends Responses>(x: DesignInput, y: Y, options: ConcaveOptions = {}) {
  return fitPaths(x, y, 1, { ...parseOptions(concaveSchema, options), penalty: 'mcp' });
}
