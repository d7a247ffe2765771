/** `npm run bench:zonal`: the zonal study at two correlations. docs/diagnostics.md explains the table. */

import { zonalStudy } from '../src/index.ts';
import { formatTable } from './text-table.ts';

for (const correlation of [0.7, 0.9]) {
  const { points } = await zonalStudy(null, { correlation, runs: 1200, seed: 1 });
  const keys = Object.keys(points[0]) as (keyof (typeof points)[0])[];
  const rows = keys.map((key) => [key, ...points.map((point) => point[key])]);
  console.log(`Correlation ${correlation}\n${formatTable(rows, (value) => value.toFixed(3))}\n`);
}
