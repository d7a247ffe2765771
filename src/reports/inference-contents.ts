/** The sentences, tables and figures of each method of inference. */
import { listSome } from '../data/errors.ts';
import type { Candidate, Design, MultiSplitResult, ProjectionResult, StabilityResult } from '../index.ts';
import { nameOf } from '../inference/findings.ts';
import { describeIntervals, intervalFigure, pValueFigure, stabilityFigure } from '../plots/inference-figures.ts';
import { type Contents, count, namesOf } from './report.ts';
import { type Fields, fourDigits, type ReportTable, tabulate } from './table.ts';

type Body = Omit<Contents, 'title'>;
type Entry = { variable: number; standIns?: number[] };

const STAND_INS_NOTE = 'A finding is the variable together with its stand-ins, which the data cannot tell from it.';

/** The findings, then the best of the rest. `verdict` is the word for a finding. */
function leadersTable<Item extends Entry>(
  x: Design,
  { findings, candidates }: { findings: Item[]; candidates: Item[] },
  verdict: string,
  notes: string[],
  fields: Fields<Item>,
): ReportTable {
  const leaders = [...findings, ...candidates];
  const hasStandIns = leaders.some(({ standIns }) => standIns?.length);
  return {
    name: 'findings',
    title: findings.length > 0 ? 'Findings, and the best of the rest' : 'The best candidates',
    note: [...notes, ...(hasStandIns ? [STAND_INS_NOTE] : [])].join(' '),
    ...tabulate(leaders, {
      variable: ['variable', ({ variable }) => nameOf(x, variable)],
      [verdict]: [verdict, (_, k) => (k < findings.length ? 'yes' : 'no')],
      ...fields,
      stand_ins: ['stand-ins', ({ standIns = [] }) => namesOf(x, standIns).join(', ')],
    }),
  };
}

function everyVariable(x: Design, fields: Fields<number>): ReportTable {
  const columns = Array.from({ length: x.p }, (_, j) => j);
  const table = tabulate(columns, { variable: ['variable', (j) => nameOf(x, j)], ...fields });
  return { name: 'variables', title: 'Every variable', detail: true, ...table };
}

function bounds<Item>(kind: string, interval: (item: Item) => Candidate['interval'], label = `${kind} `): Fields<Item> {
  return {
    [`${kind}_lower`]: [`${label}lower`, (item) => interval(item).lower],
    [`${kind}_upper`]: [`${label}upper`, (item) => interval(item).upper],
  };
}

/** What every method with p-values reports. `leading` and `each` are its own further columns. */
function testContents(
  x: Design,
  result: MultiSplitResult | ProjectionResult,
  { leading = {}, each, notes = [] }: { leading?: Fields<Candidate>; each: Fields<number>; notes?: string[] },
): Body {
  const { pValues, qValues, fdrSelected, significance } = result;
  const selected = fdrSelected.toSorted((a, b) => (qValues[a] ?? 1) - (qValues[b] ?? 1));
  const isSelected = new Set(selected);
  const fdr = selected.length > 0 ? `selects ${listSome(namesOf(x, selected), 10)}` : 'selects nothing';
  const explained = [
    'p is adjusted for the familywise error, and q for the false discovery rate.',
    describeIntervals(result),
    ...notes,
  ];
  return {
    conclusion: [...result.conclusion, `A false discovery rate of ${significance} ${fdr}.`],
    tables: [
      leadersTable<Candidate>(x, result, 'significant', explained, {
        p_adjusted: ['p', ({ pValue }) => pValue, 'p'],
        q: ['q', ({ variable }) => qValues[variable], 'p'],
        estimate: ['estimate', ({ estimate }) => estimate],
        ...bounds('intervals' in result ? 'adjusted' : 'unadjusted', ({ interval }: Candidate) => interval, ''),
        ...leading,
      }),
      everyVariable(x, {
        p_adjusted: ['adjusted p', (j) => pValues[j], 'p'],
        q: ['q', (j) => qValues[j], 'p'],
        fdr_selected: ['FDR selection', (j) => (isSelected.has(j) ? 'yes' : 'no')],
        estimate: ['estimate', (j) => result.estimates[j]],
        ...bounds('unadjusted', (j: number) => result.unadjustedIntervals[j]),
        ...each,
      }),
    ],
    figures: [pValueFigure(result, x), intervalFigure(result, x)],
  };
}

export function splitContents(x: Design, result: MultiSplitResult): Body {
  const { monteCarlo, frequencies, intervals, findings } = result;
  const evidence = <Item>(column: (item: Item) => number): Fields<Item> => ({
    frequency: ['selected', (item) => frequencies[column(item)], 'percent'],
    monte_carlo_lower: ['p from', (item) => monteCarlo[column(item)]?.lower ?? null, 'p'],
    monte_carlo_upper: ['p to', (item) => monteCarlo[column(item)]?.upper ?? null, 'p'],
  });
  const range = monteCarlo.some(Boolean) ? ', and "p from" and "p to" bound what more splits would give' : '';
  const body = testContents(x, result, {
    leading: evidence(({ variable }: Candidate) => variable),
    each: { ...bounds('adjusted', (j: number) => intervals[j]), ...evidence((j: number) => j) },
    notes: [`A dash is no bound. "Selected" is the share of the ${count(result.splits.length, 'split')}${range}.`],
  });
  const exposed = findings.flatMap(({ variable, sensitivity }) =>
    sensitivity ? { found: variable, ...sensitivity } : [],
  );
  body.tables?.splice(1, 0, {
    name: 'sensitivity',
    title: 'What would overturn each finding',
    note: 'The effect, for one standard deviation, that a variable missed by the screening would need. A finding that no such effect overturns is not listed.',
    ...tabulate(exposed, {
      variable: ['finding', ({ found }) => nameOf(x, found)],
      omitted: ['missed variable', ({ variable }) => nameOf(x, variable)],
      effect: ['effect', ({ effect }) => effect],
    }),
  });
  return body;
}

export function projectionContents(x: Design, result: ProjectionResult): Body {
  return testContents(x, result, {
    each: {
      p_raw: ['unadjusted p', (j) => result.rawPValues[j], 'p'],
      standard_error: ['standard error', (j) => result.standardErrors[j]],
      robust_standard_error: ['robust standard error', (j) => result.robustStandardErrors[j]],
    },
  });
}

export function stabilityContents(x: Design, result: StabilityResult): Body {
  const { q, pairs, cutoff, expectedFalse, frequencies } = result;
  const note =
    `Each of ${2 * pairs} subsamples selects up to ${count(q, 'variable')}. At the cutoff of ${Number(fourDigits(cutoff))}, ` +
    `the expected number of false selections is at most ${Number(expectedFalse.toPrecision(2))}.`;
  return {
    conclusion: result.conclusion,
    tables: [
      leadersTable(x, result, 'stable', [note], { frequency: ['selected', ({ frequency }) => frequency, 'percent'] }),
      everyVariable(x, { frequency: ['selected', (j) => frequencies[j], 'percent'] }),
    ],
    figures: [stabilityFigure(result, x)],
  };
}
