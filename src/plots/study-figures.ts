/** Figures of the three simulation studies. */
import type { MirrorCurves, MirrorStudyResult } from '../studies/mirror.ts';
import type { RocCurve } from '../studies/performance.ts';
import type { StudySetting } from '../studies/scenario.ts';
import type { MethodScore, ScenarioResult, ScreeningStudyResult } from '../studies/screening.ts';
import type { ZonalPoint, ZonalStudyResult } from '../studies/zonal.ts';
import { type LineFigure, type Panel, type Point, type RankFigure, type Series, zip } from './figure.ts';
import { COLOURS, DASH, GREY, METHOD_STYLES } from './palette.ts';

const MOST_POINTS = 200;

function settingName({ p, snr, s0, corr }: StudySetting): string {
  return `p ${p}, snr ${snr}, s₀ ${s0}, ${corr}`;
}

/** A curve, cut where it has kept `size` variables. */
function upTo({ falsePositives, truePositives }: RocCurve, size: number): Point[] {
  const points: Point[] = [[0, 0], ...zip(falsePositives, truePositives)];
  const past = points.findIndex(([x, y]) => x + y > size);
  if (past < 0) return points;
  const [[x0, y0], [x1, y1]] = points.slice(past - 1);
  const share = (size - x0 - y0) / (x1 + y1 - x0 - y0);
  return [...points.slice(0, past), [x0 + share * (x1 - x0), y0 + share * (y1 - y0)]];
}

/** Partial ROC curves, with a panel for each of a design's scenarios. */
export function rocFigure(scenarios: ScenarioResult[]): LineFigure {
  const panels = scenarios.map((scenario): Panel => {
    const { n, s0, methods } = scenario;
    const limits = methods[0].performance.map(({ limit }) => limit);
    const largest = n * Math.max(...limits);
    return {
      title: settingName(scenario),
      x: { label: 'False positives', domain: [0, largest] },
      y: { label: 'True positives', domain: [0, s0] },
      series: methods.map(({ method, curve }) => ({
        name: method,
        style: METHOD_STYLES[method],
        points: upTo(curve, largest),
        naming: 'legend',
      })),
      guides: limits.map((limit) => {
        const top = Math.min(s0, limit * n);
        return { from: [limit * n, 0], to: [limit * n - top, top], label: `${limit}n` };
      }),
    };
  });
  return {
    kind: 'lines',
    name: 'roc',
    title: `Partial ROC curves on ${scenarios[0].dataset}`,
    caption:
      'Higher is better. On a slanted line, a method has kept that share of n variables. Each run draws p variables, ' +
      'of which s₀ are active, at a signal-to-noise ratio of snr; "high" makes the active ones correlated.',
    panels,
  };
}

/** The performance of each method, in each setting or on each design. */
export function performanceFigure(result: ScreeningStudyResult, by: 'setting' | 'dataset' = 'setting'): RankFigure {
  const rows: { name: string; methods: MethodScore[] }[] =
    by === 'setting'
      ? result.bySetting.map((each) => ({ ...each, name: settingName(each) }))
      : result.byDataset.map((each) => ({ ...each, name: each.dataset }));
  const { methods } = rows[0];
  return {
    kind: 'ranks',
    name: `performance-by-${by}`,
    title: `Performance by ${by === 'setting' ? by : 'data set'}`,
    caption: "The area under the ROC curve, in percent of a perfect method's.",
    rows: rows.map(({ name }) => name),
    columns: methods.map(({ method }) => method),
    panels: methods[0].performance.map(({ limit }, k) => ({
      title: `Keeping up to ${limit}n variables`,
      values: rows.map((row) => row.methods.map(({ performance }) => performance[k].performance)),
    })),
  };
}

const MIRROR_LINES = [
  ['predictionError', 'true prediction error', { colour: COLOURS.green }],
  ['cp', 'naive Cp', { colour: COLOURS.orange }],
  ['correctedCp', 'corrected Cp', { colour: COLOURS.blue, dash: DASH }],
  ['oracle', 'mirror (oracle selection)', { colour: GREY, dash: '2 3' }],
] as const;

function mirrorPanel(curves: MirrorCurves): Panel {
  const { sizes, choices, groupSize } = curves;
  // The choices are what matters, and they lie far to the left.
  const reach = 1.6 * Math.max(5 * groupSize, ...Object.values(choices).map(({ size }) => size));
  const count = sizes.findLastIndex((size) => size <= reach) + 1;
  const stride = Math.ceil(count / MOST_POINTS);
  const nearest = (size: number) => Math.min(count - 1, Math.round(size / groupSize));
  // The error of the smallest models would flatten the rest.
  const ceiling = 1.3 * Math.max(...curves.predictionError.slice(nearest(choices.predictionError.size / 2), count));
  const series = MIRROR_LINES.map(([key, name, style]): Series => {
    const all = zip(sizes.slice(0, count), curves[key]);
    const points = all.filter(([, value], k) => k % stride === 0 && value <= ceiling);
    return { name, style, points, dots: key === 'oracle' ? [] : [all[nearest(choices[key].size)]], naming: 'legend' };
  });
  return {
    title: groupSize === 1 ? 'Single coefficients' : `Groups of ${groupSize}`,
    x: { label: 'Coefficients kept', domain: [0, sizes[count - 1]] },
    y: { label: 'Prediction error' },
    series,
    guides: [{ x: choices.predictionError.size, label: 'best' }],
  };
}

export function mirrorFigure({ byGroupSize }: MirrorStudyResult): LineFigure {
  return {
    kind: 'lines',
    name: 'mirror',
    title: 'Prediction error and Cp',
    caption:
      'Dots mark the mean size that each curve chooses. Selection pushes naive Cp below the mirror by as much as ' +
      'it pushes the true error above it.',
    panels: byGroupSize.map(mirrorPanel),
  };
}

export function zonalFigure({ points, significance }: ZonalStudyResult): LineFigure {
  const sorted = points.toSorted((a, b) => a.size - b.size);
  const line = (key: Exclude<keyof ZonalPoint, 'coverage'>, name: string, colour: string): Series => {
    const values = sorted.map((point): Point => [point.size, point[key]]);
    return { name, style: { colour }, points: values, dots: values, naming: 'legend' };
  };
  const band = sorted.map(
    ({ familywiseError: error, standardError }): Point => [
      Math.max(0, error - 2 * standardError),
      Math.min(1, error + 2 * standardError),
    ],
  );
  const x = { label: 'Size of the small coefficients' };
  const top = Math.max(2 * significance, ...band.map(([, upper]) => upper));
  return {
    kind: 'lines',
    name: 'zonal',
    title: 'Error and power as small effects grow',
    caption:
      'Effects that are too small to be selected, yet large enough to bias the refit, can make an inactive variable ' +
      'significant. The band is two Monte Carlo standard errors.',
    panels: [
      {
        title: 'Error',
        x,
        y: { label: 'Runs with a false finding', percent: true, domain: [0, top] },
        series: [
          { ...line('familywiseError', 'false variable', COLOURS.red), band },
          line('setError', 'false even with its stand-ins', COLOURS.blue),
        ],
        guides: [{ y: significance, label: 'promised' }],
      },
      {
        title: 'Power',
        x,
        y: { label: 'Effects found', percent: true, domain: [0, 1] },
        series: [
          line('largePower', 'large effects', COLOURS.green),
          line('smallPower', 'small effects', COLOURS.orange),
        ],
        guides: [],
      },
    ],
  };
}
