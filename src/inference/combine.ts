/** The third stage of sample splitting: one variable's p-value and intervals, from its tests in all splits. */
import type { Task } from '../engine/threads/pool.ts';
import { type Aggregation, aggregate, aggregateForInterval, monteCarloRange, type SplitValues } from './aggregate.ts';
import { crossing, twoSidedP } from './distributions.ts';
import type { Interval } from './findings.ts';
import type { CoefficientTest } from './refit.ts';

export interface CombinePlan {
  splits: number;
  aggregation: Aggregation;
  significance: number;
}

export interface Combined {
  pValue: number;
  /** Before it is capped at 1, which still orders the weak variables. */
  uncapped: number;
  monteCarlo: { lower: number; upper: number };
  /** The median over the splits that tested it. */
  estimate: number;
  interval: Interval;
  unadjustedInterval: Interval;
}

function sortedValues(tests: CoefficientTest[], splits: number, pValueOf: (test: CoefficientTest) => number) {
  const sorted = new Float64Array(tests.length);
  for (let k = 0; k < tests.length; k++) sorted[k] = Math.min(1, pValueOf(tests[k]));
  return { sorted: sorted.sort(), splits } satisfies SplitValues;
}

/** Toward zero, the statistic falls in proportion. That is Student's t again, and follows a likelihood ratio's skew. */
function pValueFor({ estimate, standardError, statistic, df, pValue }: CoefficientTest, value: number): number {
  if (value === 0) return pValue;
  const gap = estimate - value;
  return twoSidedP(gap * statistic > 0 ? (statistic * gap) / estimate : gap / standardError, df);
}

/** The familywise-adjusted p-value for the coefficient being `value`. It is not capped at 1. */
export function adjustedP(tests: CoefficientTest[], plan: CombinePlan, value = 0): number {
  const values = sortedValues(tests, plan.splits, (test) => test.multiplicity * pValueFor(test, value));
  return aggregate(values, plan.aggregation);
}

/** The p-value for the coefficient being `value`, with no allowance for the number of variables. */
export function unadjustedP(tests: CoefficientTest[], { splits }: CombinePlan, value: number): number {
  return aggregateForInterval(sortedValues(tests, splits, (test) => pValueFor(test, value)));
}

export function combine(tests: CoefficientTest[], plan: CombinePlan): Combined {
  const values = sortedValues(tests, plan.splits, (test) => test.multiplicity * test.pValue);
  const estimates = Float64Array.from(tests, (test) => test.estimate).sort();
  const step = Float64Array.from(tests, (test) => test.standardError).sort()[tests.length >> 1];
  const invert = (pValueAt: (value: number) => number) => acceptedValues(pValueAt, plan.significance, estimates, step);
  const uncapped = aggregate(values, plan.aggregation);
  return {
    pValue: Math.min(1, uncapped),
    uncapped,
    monteCarlo: monteCarloRange(values, plan.aggregation),
    estimate: (estimates[(tests.length - 1) >> 1] + estimates[tests.length >> 1]) / 2,
    interval: invert((value) => adjustedP(tests, plan, value)),
    unadjustedInterval: invert((value) => unadjustedP(tests, plan, value)),
  };
}

/** Where to look for an accepted value, as quantiles of the splits' estimates. */
const STARTS = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];

/** The stretch of values that a test does not reject. It holds 0 exactly when the test accepts 0. */
function acceptedValues(pValueAt: (value: number) => number, level: number, estimates: Float64Array, step: number) {
  // Too few splits tested this variable to reject anything.
  if (pValueAt(1e25 * step) > level) return { lower: null, upper: null };
  const starts = [0, ...STARTS.map((share) => estimates[Math.floor(share * estimates.length)])];
  const inside = starts.find((value) => pValueAt(value) > level);
  // Splits that contradict each other reject every value. Their whole range is then the honest answer.
  if (inside === undefined) return { lower: estimates[0], upper: estimates[estimates.length - 1] };
  const [lower, upper] = [-1, 1].map((side) =>
    crossing(pValueAt, level, inside, side * inside < 0 ? -inside : 4 * side * step),
  );
  return { lower, upper };
}

export const combineTask: Task<CombinePlan, CoefficientTest[], Combined> = {
  name: 'combine',
  run: (_, plan, variables) => variables.map((tests) => combine(tests, plan)),
};

export function combineSeconds(tests: CoefficientTest[]): number {
  return 3e-5 * tests.length;
}
