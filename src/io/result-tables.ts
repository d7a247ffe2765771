import Papa from 'papaparse';
import { type Design, identicalSetsAmong } from '../data/design.ts';
import type { ScreenResult } from '../estimators/screen.ts';
import type { MirrorStudyResult } from '../studies/mirror.ts';
import { CHOOSERS, CURVES } from '../studies/mirror-runs.ts';
import type { Performance } from '../studies/performance.ts';
import type { StudySetting } from '../studies/scenario.ts';
import type { MethodScore, ScreeningStudyResult } from '../studies/screening.ts';

/** A header row, then rows of values. */
export type Rows = (string | number | null)[][];

/** Writes rows as CSV. Text that a spreadsheet would run as a formula is kept as text. */
export function formatCsv(rows: Rows): string {
  // Papa's own pattern misses text that spans lines.
  return `${Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/, newline: '\n' })}\n`;
}

export function variableName({ names }: Design, column: number): string {
  return names?.[column] ?? String(column);
}

/** The names of the other columns that are identical to this one. */
export function twinNames(design: Design, column: number): string {
  const [set = []] = identicalSetsAmong(design, [[column]]);
  return set.flatMap((twin) => (twin === column ? [] : variableName(design, twin))).join(' ');
}

export function columnsToRows(columns: Record<string, Rows[0]>): Rows {
  const values = Object.values(columns);
  return [Object.keys(columns), ...values[0].map((_, i) => values.map((column) => column[i]))];
}

/** The kept variables, each with the columns that are identical to it. */
export function screenTable(design: Design, { ranking, scores }: ScreenResult): Rows {
  return columnsToRows({
    rank: ranking.map((_, rank) => rank + 1),
    variable: ranking.map((column) => variableName(design, column)),
    score: scores,
    identical: ranking.map((column) => twinNames(design, column)),
  });
}

/** A mirror study's tables by file name. */
export function mirrorTables({ byGroupSize }: MirrorStudyResult): Record<string, Rows> {
  const names = { predictionError: 'pe', cp: 'cp', oracle: 'oracle', correctedCp: 'cp_corrected' };
  return {
    'mirror-curves.csv': [
      ['group_size', 'size', ...CURVES.map((curve) => names[curve])],
      ...byGroupSize.flatMap((each) =>
        each.sizes.map((size, k) => [each.groupSize, size, ...CURVES.map((curve) => each[curve][k])]),
      ),
    ],
    'mirror-choices.csv': [
      ['group_size', 'chosen_by', 'size', 'loss_ratio'],
      ...byGroupSize.flatMap(({ groupSize, choices }) =>
        CHOOSERS.map((by) => [groupSize, names[by], choices[by].size, choices[by].lossRatio]),
      ),
    ],
  };
}

const SETTING_COLUMNS = ['p', 'snr', 's0', 'corr'] as const;

/** One cell for each limit and method, the method varying fastest. */
function cells<Cell>(methods: MethodScore[], cell: (performance: Performance, method: string) => Cell): Cell[] {
  return methods[0].performance.flatMap((_, k) =>
    methods.map(({ method, performance }) => cell(performance[k], method)),
  );
}

/** A study's tables by file name. A column such as `lasso_05` is a method at the limit 0.5·n. */
export function studyTables({ scenarios, bySetting, byDataset }: ScreeningStudyResult): Record<string, Rows> {
  const labels = cells(
    scenarios[0].methods,
    ({ limit }, method) => `${method}_${String(limit).replace('.', limit < 1 ? '' : '.')}`,
  );
  const round = (value: number | null, digits: number) => (value === null ? null : Number(value.toFixed(digits)));
  const values = (methods: MethodScore[]) => cells(methods, ({ performance }) => round(performance, 2));
  const setting = (each: StudySetting) => SETTING_COLUMNS.map((column) => each[column]);
  const perScenario = (columns: string[], row: (methods: MethodScore[]) => Rows[number]): Rows => [
    ['dataset', ...SETTING_COLUMNS, ...columns],
    ...scenarios.map((each) => [each.dataset, ...setting(each), ...row(each.methods)]),
  ];
  return {
    'by-setting.csv': [
      [...SETTING_COLUMNS, ...labels],
      ...bySetting.map((each) => [...setting(each), ...values(each.methods)]),
    ],
    'by-dataset.csv': [['dataset', ...labels], ...byDataset.map((each) => [each.dataset, ...values(each.methods)])],
    'by-scenario.csv': perScenario([...labels, ...labels.map((label) => `se_${label}`)], (methods) => [
      ...values(methods),
      ...cells(methods, ({ standardError }) => round(standardError, 2)),
    ]),
    'containment.csv': perScenario(labels, (methods) => cells(methods, ({ containment }) => round(containment, 4))),
    'curves.csv': [
      ['dataset', ...SETTING_COLUMNS, 'method', 'true_positives', 'false_positives', 'containment'],
      ...scenarios.flatMap((each) =>
        each.methods.flatMap(({ method, curve }) =>
          curve.truePositives.map((hits, step) => [
            each.dataset,
            ...setting(each),
            method,
            ...[hits, curve.falsePositives[step], curve.containment[step]].map((value) => round(value, 4)),
          ]),
        ),
      ),
    ],
  };
}
