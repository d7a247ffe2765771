import type { DesignInput } from '../data/design.ts';
import type { Responses } from '../data/input.ts';
import { parseOptions, v } from '../data/options.ts';
import { type FitOptions, fitOptions } from './fit-options.ts';
import { type GroupOptions, groupOptions } from './groups.ts';
import { fitPaths } from './paths.ts';

export type GroupLassoOptions = Omit<FitOptions, 'penaltyFactors' | 'standardize' | 'intercept'> & GroupOptions;

const schema = v.strictObject({ ...fitOptions, ...groupOptions });

/**
 * The group-lasso path (Yuan and Lin 2006), as `grpreg(x, y, group)` defines it. The penalty falls on
 * each group's fitted values, so it does not depend on how a group is coded.
 */
export async function groupLasso<Y extends Responses>(x: DesignInput, y: Y, options: GroupLassoOptions) {
  return fitPaths(x, y, 1, parseOptions(schema, options ?? {}));
}
