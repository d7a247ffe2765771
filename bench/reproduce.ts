/** `npm run reproduce`: runs the screening study, and prints its tables beside the published ones. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import Papa from 'papaparse';
import { type MethodScore, screeningStudy } from '../src/index.ts';
import { loadDatasets } from './data.ts';
import { mean } from './simulation.ts';
import { formatTable } from './text-table.ts';

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.DATA_DIR ?? '../shared/data' },
    reference: { type: 'string', default: '../shared/reference' },
    seed: { type: 'string', default: '1' },
  },
});

const designs = (await loadDatasets(flags.data)).datasets.map(({ design }) => design);
const { bySetting, byDataset } = await screeningStudy(designs, { seed: Number(flags.seed) });

/** A published table has a column such as `lasso_05` for each method and limit, after those that label a row. */
function compare(file: string, results: { methods: MethodScore[] }[]): void {
  const text = readFileSync(join(flags.reference, file), 'utf8');
  const { data, meta } = Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true });
  const columns = (meta.fields ?? []).filter((field) => /_0\d$/.test(field));
  const keys = (meta.fields ?? []).filter((field) => !columns.includes(field));
  const pairs = data.map((row) => {
    const ours = results.find((result) => keys.every((key) => String(Reflect.get(result, key)) === row[key]));
    return columns.map((column) => {
      const [name, limit] = column.split('_0');
      const scores = ours?.methods.find(({ method }) => method === name)?.performance;
      return [
        scores?.find((each) => each.limit === Number(limit) / 10)?.performance ?? Number.NaN,
        Number(row[column]),
      ];
    });
  });
  const means = columns.map((_, k) => [0, 1].map((side) => mean(pairs.map((row) => row[k][side]))));
  const labels = [...data.map((row) => keys.map((key) => row[key]).join(' ')), 'mean'];
  const rows = [...pairs, means].map((row, r) => [
    labels[r],
    ...row.map(([ours, theirs]) => `${ours.toFixed(1)} (${theirs.toFixed(1)})`),
  ]);
  const gaps = pairs.flat().map(([ours, theirs]) => Math.abs(ours - theirs));
  console.log(`${formatTable([['ours (published)', ...columns], ...rows])}`);
  console.log(`Mean difference ${mean(gaps).toFixed(2)}, largest ${Math.max(...gaps).toFixed(2)}\n`);
}

compare('paper_table3.csv', bySetting);
compare('paper_table4.csv', byDataset);
