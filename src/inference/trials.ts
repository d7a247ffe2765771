import { runTask } from '../engine/threads/pool.ts';
import type { Screener } from '../estimators/screeners.ts';
import { type CoefficientTest, type RefitJob, refitSeconds, refitTask } from './refit.ts';
import { type SelectorPlan, selectVariables, type Trial } from './selectors.ts';

export function refitAll(
  { matrix, session, covariates, family }: Screener,
  jobs: RefitJob[],
): Promise<CoefficientTest[][]> {
  return runTask(refitTask, matrix, { family, covariates }, jobs, (job) => refitSeconds(family, job), session.quiet);
}

/** Selects and tests in every trial. */
export async function runTrials(screener: Screener, plan: SelectorPlan, trials: Trial[]) {
  const { selections, kkt } = await selectVariables(screener, plan, trials);
  const jobs = trials.map(({ y, split }, k) => ({ y, rows: split.testRows, selected: selections[k] }));
  return { jobs, tests: await refitAll(screener, jobs), kkt };
}

/** Each variable's tests, over all the splits. */
export function testsByVariable(tests: CoefficientTest[][]): Map<number, CoefficientTest[]> {
  const byVariable = new Map<number, CoefficientTest[]>();
  for (const split of tests) {
    for (const test of split) {
      const own = byVariable.get(test.variable);
      if (own) own.push(test);
      else byVariable.set(test.variable, [test]);
    }
  }
  return byVariable;
}
