/**
 * Screening often misses an active variable, and a neighbour then takes the credit. A *stand-in* for a
 * significant variable could be that missed one: adding it to each split's model takes the significance
 * away, and in the variable's place it passes a one-sided test of its own. Both are least-squares tests,
 * for two classes too.
 */

import { cut, indices } from '../data/indices.ts';
import { twinsOf } from '../data/matrix.ts';
import { runTask } from '../engine/threads/pool.ts';
import type { Screener } from '../estimators/screeners.ts';
import type { Aggregation } from './aggregate.ts';
import { adjustedP } from './combine.ts';
import { crossing, twoSidedP } from './distributions.ts';
import type { RefitJob } from './refit.ts';
import { rivalsTask } from './rivals.ts';
import { selectVariables } from './selectors.ts';
import { drawSplit, LEAST_ROWS } from './splits.ts';
import { refitAll, testsByVariable } from './trials.ts';

/** How large an omitted coefficient must be to overturn a finding. */
export interface Sensitivity {
  /** The variable whose omission would bias the finding most. */
  variable: number;
  /** The change in the response, for one standard deviation of that variable, that would do it. */
  effect: number;
}

/** Later splits add little to what the first ones say about stand-ins. */
export const STAND_IN_SPLITS = 200;
const PROBING_SPLITS = 50;
const RIVALS_AT_ONCE = 512;

/** Without `jobs`, only identical columns are found. */
export async function findStandIns(
  screener: Screener,
  jobs: RefitJob[],
  found: { variable: number; pValue: number }[],
  options: { significance: number; aggregation: Aggregation },
): Promise<{ standIns: number[]; sensitivity: Sensitivity | null }[]> {
  const { matrix, session, covariates } = screener;
  if (found.length * jobs.length === 0) {
    return found.map(({ variable }) => ({ standIns: twinsOf(matrix, variable), sensitivity: null }));
  }
  const { significance, aggregation } = options;
  const plan = { significance, aggregation, splits: jobs.length };
  const byVariable = testsByVariable(await refitAll({ ...screener, family: 'gaussian' }, jobs));
  const testsOf = (variable: number) => byVariable.get(variable) ?? [];
  // A finding may rest on more splits than these, or on another test. It is overturned when its p-value
  // here rises by the factor that would take its own to the level.
  const targets = found.map(({ variable, pValue }) => {
    const here = adjustedP(testsOf(variable), plan);
    return { variable, limit: pValue > 0 ? Math.min(0.99, (significance * here) / pValue) : significance };
  });

  const lists = cut(indices(matrix.p), RIVALS_AT_ONCE);
  const perColumn = jobs.reduce((sum, { selected }) => sum + 1e-7 + 3e-10 * matrix.n * selected.length, 0);
  const settings = { jobs, covariates, targets, significance, aggregation };
  const parts = await runTask(rivalsTask, matrix, settings, lists, (list) => perColumn * list.length, session.quiet);

  return targets.map(({ variable, limit }, target) => {
    const own = parts.map((part) => part[target]);
    const rivals = own.flatMap(({ standIns }) => standIns).sort((a, b) => a.pValue - b.pValue);
    const { confounder } = own.reduce((a, b) => (b.confounder.size > a.confounder.size ? b : a));
    const tests = testsOf(variable);
    const direction = Math.sign(confounder.shifts.reduce((sum, shift) => sum + shift, 0));
    const weakened = (effect: number) =>
      tests.map((test, k) => {
        const t = Math.abs(test.statistic) - effect * direction * confounder.shifts[k];
        return { ...test, pValue: twoSidedP(Math.max(0, t), test.df) };
      });
    // The search is for a fall, so it follows the p-value's inverse.
    const inverse = (effect: number) => 1 / Math.max(adjustedP(weakened(effect), plan), 1e-300);
    const effect =
      confounder.size > 0 && inverse(0) > 1 / limit ? crossing(inverse, 1 / limit, 0, 1 / confounder.size) : null;
    return {
      standIns: [...twinsOf(matrix, variable), ...rivals.map((rival) => rival.variable)],
      sensitivity: effect === null || screener.family === 'binomial' ? null : { variable: confounder.variable, effect },
    };
  });
}

/** The stand-ins of findings that came from all the samples at once. Each split's model has them, and a lasso's choice. */
export async function standInsBySplitting(
  screener: Screener,
  y: Float64Array,
  found: { variable: number; pValue: number }[],
  { significance, seed, standIns }: { significance: number; seed: number; standIns: boolean },
): Promise<number[][]> {
  const { matrix, covariates } = screener;
  const { n } = matrix;
  const room = n - (n >> 1) - covariates.length - LEAST_ROWS;
  const variables = found.map(({ variable }) => variable);
  let jobs: RefitJob[] = [];
  if (standIns && found.length > 0 && room >= found.length) {
    const trials = Array.from({ length: PROBING_SPLITS }, (_, index) => ({
      y,
      split: drawSplit(index, n >> 1, n, seed),
    }));
    const { selections } = await selectVariables(screener, { selector: 'lasso', seed }, trials);
    jobs = trials.map(({ split }, k) => ({
      y,
      rows: split.testRows,
      selected: [...new Set([...variables, ...selections[k]])].slice(0, room),
    }));
  }
  const sets = await findStandIns(screener, jobs, found, { significance, aggregation: 'quantile' });
  return sets.map((set) => set.standIns);
}
