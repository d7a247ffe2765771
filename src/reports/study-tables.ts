import type { Rows } from '../io/csv.ts';
import type { Performance } from '../studies/performance.ts';
import type { StudySetting } from '../studies/scenario.ts';
import type { MethodScore, ScreeningStudyResult } from '../studies/screening.ts';
import { detailTable, type ReportTable } from './table.ts';

const SETTING_COLUMNS = ['p', 'snr', 's0', 'corr'] as const;

/** One cell for each limit and method, the method varying fastest. */
function cells<Cell>(methods: MethodScore[], cell: (performance: Performance, method: string) => Cell): Cell[] {
  return methods[0].performance.flatMap((_, k) =>
    methods.map(({ method, performance }) => cell(performance[k], method)),
  );
}

/** A study's numbers in full. A column such as `lasso_05` is a method at the limit 0.5·n. */
export function studyTables({ scenarios, bySetting, byDataset }: ScreeningStudyResult): ReportTable[] {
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
  return [
    detailTable('by-setting', 'Performance by setting', [
      [...SETTING_COLUMNS, ...labels],
      ...bySetting.map((each) => [...setting(each), ...values(each.methods)]),
    ]),
    detailTable('by-dataset', 'Performance by data set', [
      ['dataset', ...labels],
      ...byDataset.map((each) => [each.dataset, ...values(each.methods)]),
    ]),
    detailTable(
      'by-scenario',
      'Performance by scenario, with standard errors',
      perScenario([...labels, ...labels.map((label) => `se_${label}`)], (methods) => [
        ...values(methods),
        ...cells(methods, ({ standardError }) => round(standardError, 2)),
      ]),
    ),
    detailTable(
      'containment',
      'How often all the active variables are kept',
      perScenario(labels, (methods) => cells(methods, ({ containment }) => round(containment, 4))),
    ),
    detailTable('curves', 'ROC curves', [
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
    ]),
  ];
}
