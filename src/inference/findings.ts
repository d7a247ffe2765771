/** What every method of inference reports, and the words it is reported in. */
import type { Design } from '../data/design.ts';
import { listSome } from '../data/errors.ts';
import { numberWhere, v } from '../data/options.ts';

/** A null limit is unbounded. */
export interface Interval {
  lower: number | null;
  upper: number | null;
}

export const UNBOUNDED: Interval = Object.freeze({ lower: null, upper: null });

/** A variable with its p-value, which is adjusted for the familywise error. */
export interface Candidate {
  variable: number;
  pValue: number;
  /** On the data's own scale. */
  estimate: number;
  interval: Interval;
}

/** The claim that at least one of `variable` and its `standIns` matters. */
export interface Finding extends Candidate {
  /** The variables that the data cannot tell from it, the closest first. */
  standIns: number[];
}

export const significanceOption = v.optional(
  numberWhere('a number from 1e-6 to 0.5', (value) => value >= 1e-6 && value <= 0.5),
  0.05,
);

/** How many variables are shown when none is significant. */
export const CANDIDATES = 10;

export function nameOf({ names }: Pick<Design, 'names'>, variable: number): string {
  return names?.[variable] ?? `variable ${variable}`;
}

export function formatP(pValue: number): string {
  if (pValue === 0) return '< 1e-300';
  return pValue < 0.001 ? pValue.toExponential(1) : String(Number(pValue.toPrecision(2)));
}

/** "A", or "At least one of A, B and 3 more". */
export function describeSet(design: Design, { variable, standIns }: Pick<Finding, 'variable' | 'standIns'>): string {
  const names = [variable, ...standIns].map((each) => nameOf(design, each));
  return names.length === 1 ? names[0] : `At least one of ${listSome(names)}`;
}

/** The result in sentences. */
export function conclude(design: Design, findings: Finding[], candidates: Candidate[], significance: number): string[] {
  if (findings.length > 0) {
    return findings.map((finding) => {
      const doubt = finding.standIns.length > 0 ? ' The data cannot tell which.' : '';
      return `${describeSet(design, finding)} is related to the response (p ${finding.pValue > 0 ? '= ' : ''}${formatP(finding.pValue)}).${doubt}`;
    });
  }
  const best = candidates
    .slice(0, 3)
    .map(({ variable, pValue }) => `${nameOf(design, variable)} (p = ${formatP(pValue)})`);
  return [
    `No variable is significant at ${significance}. That does not show that none matters.`,
    ...(best.length > 0 ? [`The best candidates are ${best.join(', ')}.`] : []),
  ];
}
