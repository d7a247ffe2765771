/** From the tests in all splits to findings. */
import type { Design } from '../data/design.ts';
import { NO_MATRIX, runTask } from '../engine/threads/pool.ts';
import type { Screener } from '../estimators/screeners.ts';
import { falseDiscoveryFromFamilywise, type PValues } from './adjust.ts';
import { type Combined, type CombinePlan, combineSeconds, combineTask } from './combine.ts';
import { CANDIDATES, type Candidate, conclude, type Finding, type Interval, UNBOUNDED } from './findings.ts';
import type { CoefficientTest, RefitJob } from './refit.ts';
import { findStandIns, type Sensitivity } from './stand-ins.ts';
import { testsByVariable } from './trials.ts';

export interface SplitOutcome {
  selected: number[];
  tests: CoefficientTest[];
}

/** What splitting adds to a candidate. */
export interface SplitEvidence {
  /** The share of the splits that selected it. */
  frequency: number;
  /** A 95% range for the p-value that ever more splits would give. Null with fewer than 20 splits. */
  monteCarlo: { lower: number; upper: number } | null;
}

export interface SplitSummary {
  /** The result in sentences. */
  conclusion: string[];
  /** The significant variables, strongest first. */
  findings: (Finding & SplitEvidence & { sensitivity: Sensitivity | null })[];
  /** The best of the rest. */
  candidates: (Candidate & SplitEvidence)[];
  /** The variables whose Monte Carlo range spans the level: more splits could change their verdict. */
  undecided: number[];
  /** Adjusted for the familywise error. This and the next six have an entry for each variable; covariates' are null. */
  pValues: PValues;
  /** Adjusted for the false discovery rate. */
  qValues: PValues;
  monteCarlo: SplitEvidence['monteCarlo'][];
  frequencies: number[];
  /** The median over the splits that tested a variable. */
  estimates: (number | null)[];
  /** Adjusted as `pValues` are, so they exclude 0 exactly when those are significant. */
  intervals: Interval[];
  /** For one variable chosen beforehand, as hdi's are. They may exclude 0 for a variable that is not significant. */
  unadjustedIntervals: Interval[];
  /** The variables whose `qValues` are significant, ascending. */
  fdrSelected: number[];
}

export const LEAST_SPLITS_FOR_RANGE = 20;

/** `jobs` are the refits in which to look for stand-ins. */
export async function summariseSplits(
  design: Design,
  screener: Screener,
  plan: Omit<CombinePlan, 'splits'>,
  outcomes: SplitOutcome[],
  jobs: RefitJob[],
): Promise<SplitSummary> {
  const { significance, aggregation } = plan;
  const splits = outcomes.length;
  const byVariable = testsByVariable(outcomes.map(({ tests }) => tests));
  const results = await runTask(
    combineTask,
    NO_MATRIX,
    { splits, significance, aggregation },
    [...byVariable.values()],
    combineSeconds,
    screener.session.quiet,
  );
  const combined = new Map([...byVariable.keys()].map((variable, k) => [variable, results[k]]));
  function forEachVariable<Value>(pick: (each: Combined) => Value, untested: Value): Value[] {
    const values = new Array<Value>(design.p).fill(untested);
    for (const [variable, each] of combined) values[variable] = pick(each);
    return values;
  }
  const pValues = forEachVariable<number | null>((each) => each.pValue, 1);
  const ranged = splits >= LEAST_SPLITS_FOR_RANGE;
  const monteCarlo = forEachVariable(
    (each) => (ranged ? each.monteCarlo : null),
    ranged ? { lower: 1, upper: 1 } : null,
  );
  for (const column of screener.covariates) pValues[column] = monteCarlo[column] = null;
  const counts = new Float64Array(design.p);
  for (const { selected } of outcomes) for (const variable of selected) counts[variable]++;
  const frequencies = Array.from(counts, (count) => count / splits);

  const ranked = [...combined]
    .sort(([a, first], [b, second]) => first.uncapped - second.uncapped || counts[b] - counts[a] || a - b)
    .map(([variable, { pValue, estimate, interval }]) => {
      return {
        variable,
        pValue,
        estimate,
        interval,
        frequency: frequencies[variable],
        monteCarlo: monteCarlo[variable],
      };
    });
  const significant = ranked.filter(({ pValue }) => pValue <= significance);
  const rivals = await findStandIns(screener, jobs, significant, plan);
  const findings = significant.map((each, k) => ({ ...each, ...rivals[k] }));
  const candidates = ranked.slice(findings.length, findings.length + CANDIDATES);
  const qValues = falseDiscoveryFromFamilywise(pValues);
  return {
    conclusion: conclude(design, findings, candidates, significance),
    findings,
    candidates,
    undecided: ranked
      .filter(({ monteCarlo }) => monteCarlo && monteCarlo.lower <= significance && significance < monteCarlo.upper)
      .map(({ variable }) => variable),
    pValues,
    qValues,
    monteCarlo,
    frequencies,
    estimates: forEachVariable<number | null>((each) => each.estimate, null),
    intervals: forEachVariable((each) => each.interval, UNBOUNDED),
    unadjustedIntervals: forEachVariable((each) => each.unadjustedInterval, UNBOUNDED),
    fdrSelected: [...qValues.keys()].filter((j) => (qValues[j] ?? 1) <= significance),
  };
}
