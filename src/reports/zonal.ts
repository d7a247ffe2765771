import { type ZonalStudyOptions, zonalStudy } from '../index.ts';
import type { Dataset } from '../io/index.ts';
import { zonalFigure } from '../plots/study-figures.ts';
import { count, type Report } from './report.ts';
import { studyReport } from './study.ts';
import { tabulate } from './table.ts';

const percent = (share: number) => `${Number((100 * share).toFixed(1))}%`;

/** With `data` null, each run simulates its own design. */
export async function reportZonalStudy(data: Dataset | null = null, options: ZonalStudyOptions = {}): Promise<Report> {
  const result = await zonalStudy(data?.x ?? null, options);
  const { points, significance, n, p, runs, splits } = result;
  const worst = points.reduce((a, b) => (b.familywiseError > a.familywiseError ? b : a));
  const promised = `the promised ${percent(significance)}`;
  const peak = `With small coefficients of ${worst.size}, an inactive variable is significant in ${percent(worst.familywiseError)} of runs`;
  const isClear = worst.familywiseError - 2 * worst.standardError > significance;
  const conclusion =
    worst.familywiseError <= significance
      ? [`At every size tried, the share of runs with a false finding is within ${promised}.`]
      : [
          `${peak}, ${isClear ? `above ${promised}` : `which these runs cannot tell from ${promised}`}.`,
          `When each finding is taken with its stand-ins, that share is ${percent(worst.setError)}.`,
        ];
  const table = tabulate(points, {
    size: ['size', ({ size }) => size, 'exact'],
    familywise_error: ['error', (point) => point.familywiseError, 'percent'],
    standard_error: ['±', (point) => point.standardError, 'percent'],
    set_error: ['with stand-ins', (point) => point.setError, 'percent'],
    containment: ['all kept', (point) => point.containment, 'percent'],
    bias: ['bias', (point) => point.bias, 'thousandths'],
    joint_coverage: ['joint coverage', (point) => point.jointCoverage, 'percent'],
    coverage: ['coverage', (point) => point.coverage, 'percent'],
    large_power: ['large found', (point) => point.largePower, 'percent'],
    small_power: ['small found', (point) => point.smallPower, 'percent'],
  });
  const note =
    'The error is familywise. Joint coverage is that of the adjusted intervals, and coverage that of the unadjusted ones.';
  return studyReport(data ? [data] : [], result, {
    title: 'Sample splitting as small effects grow',
    facts: [
      `${count(runs, 'run')} of ${count(splits, 'split')} at each size${data ? '' : `, on simulated designs of ${n} × ${p}`}`,
    ],
    conclusion,
    tables: [{ name: 'zonal', title: 'By size of the small coefficients', note, ...table }],
    figures: [zonalFigure(result)],
  });
}
