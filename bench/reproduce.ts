/** `npm run reproduce -- DIR`: compares the tables that `lassoscreen study --out DIR` wrote with the published ones. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';

const [folder, reference = '../shared/reference'] = process.argv.slice(2);
const isScore = (column: string) => /_\d+$/.test(column);

function readRows(path: string): Map<string, Record<string, string>> {
  const { data } = Papa.parse<Record<string, string>>(readFileSync(path, 'utf8'), {
    header: true,
    skipEmptyLines: true,
  });
  const label = (row: Record<string, string>) =>
    Object.keys(row).flatMap((column) => (isScore(column) ? [] : row[column]));
  return new Map(data.map((row) => [label(row).join(' '), row]));
}

for (const [ours, published] of [
  ['by-setting.csv', 'paper_table3.csv'],
  ['by-dataset.csv', 'paper_table4.csv'],
]) {
  const rows = readRows(join(folder, ours));
  const gaps = [...readRows(join(reference, published))].flatMap(([label, row]) =>
    Object.keys(row)
      .filter(isScore)
      .map((column) => ({
        cell: `${label} ${column}`,
        gap: Math.abs(Number(rows.get(label)?.[column]) - Number(row[column])),
      })),
  );
  const mean = gaps.reduce((sum, { gap }) => sum + gap, 0) / gaps.length;
  const worst = gaps.reduce((a, b) => (b.gap > a.gap ? b : a));
  console.log(`${published}: mean difference ${mean.toFixed(2)}, largest ${worst.gap.toFixed(2)} (${worst.cell})`);
}
