/** Figures of findings, followed by the best of the other variables. */
import type { Variables } from '../estimators/paths.ts';
import { nameOf } from '../inference/findings.ts';
import type { MultiSplitResult } from '../inference/multi-split.ts';
import type { ProjectionResult } from '../inference/projection.ts';
import type { StabilityResult } from '../inference/stability.ts';
import type { Dot, DotFigure } from './figure.ts';
import { MOST_DOTS } from './model-figures.ts';
import { COLOURS } from './palette.ts';

type Names = Pick<Variables, 'names'>;
type Tested = MultiSplitResult | ProjectionResult;

function leaders<Entry extends { variable: number }>(
  { findings, candidates }: { findings: Entry[]; candidates: Entry[] },
  design: Names,
  place: (entry: Entry) => Pick<Dot, 'value' | 'range'>,
): Pick<DotFigure, 'kind' | 'dots' | 'colour' | 'legend'> {
  const dots = [...findings, ...candidates]
    .slice(0, MOST_DOTS)
    .map((entry, k) => ({ name: nameOf(design, entry.variable), faint: k >= findings.length, ...place(entry) }));
  return { kind: 'dots', dots, colour: COLOURS.blue, legend: ['significant', 'not significant'] };
}

const evidence = (pValue: number) => 0 - Math.log10(Math.max(pValue, Number.MIN_VALUE));

export function pValueFigure(result: Tested, design: Names): DotFigure {
  const ranges = 'monteCarlo' in result ? result.monteCarlo : null;
  return {
    ...leaders<Tested['candidates'][number]>(result, design, ({ variable, pValue }) => {
      const range = ranges?.[variable];
      return {
        value: evidence(pValue),
        range: range && { lower: evidence(range.upper), upper: evidence(range.lower) },
      };
    }),
    name: 'p-values',
    title: 'P-values',
    caption:
      'Adjusted for testing all the variables. Farther right is stronger evidence.' +
      (ranges?.some(Boolean) ? ' A bar is the range in which more splits could leave a p-value.' : ''),
    x: { label: '−log₁₀ of the adjusted p-value' },
    guide: { x: evidence(result.significance), label: `p = ${result.significance}` },
  };
}

/** Says whether a result's findings have adjusted intervals, and what follows from that. */
export function describeIntervals(result: Tested): string {
  const level = `${Number((100 * (1 - result.significance)).toPrecision(10))}% intervals`;
  return 'intervals' in result
    ? `The ${level} are adjusted as the p-values are, so they exclude 0 only for significant variables.`
    : `The ${level} are not adjusted: each holds for one variable chosen beforehand, and may exclude 0 without significance.`;
}

export function intervalFigure(result: Tested, design: Names): DotFigure {
  return {
    ...leaders<Tested['candidates'][number]>(result, design, ({ estimate, interval }) => ({
      value: estimate,
      range: interval,
    })),
    name: 'intervals',
    title: `Estimates, with ${'intervals' in result ? 'adjusted' : 'unadjusted'} intervals`,
    caption: `${describeIntervals(result)} A dotted bar has no end.`,
    x: {
      label: `${'family' in result && result.family === 'binomial' ? 'Log-odds' : 'Effect'} for one unit of the variable`,
    },
    guide: { x: 0, label: '' },
  };
}

export function stabilityFigure(result: StabilityResult, design: Names): DotFigure {
  return {
    ...leaders(result, design, ({ frequency }) => ({ value: frequency })),
    name: 'frequencies',
    title: 'Selection frequencies',
    caption: 'How often the lasso selects each variable from half of the samples.',
    x: { label: 'Subsamples that select it', percent: true, domain: [0, 1] },
    guide: { x: result.cutoff, label: 'cutoff' },
    legend: ['stable', 'not stable'],
  };
}
