import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadDataset } from '../src/cli/data.ts';
import type { RandomStream } from '../src/data/random.ts';
import { Design, simulateExpression } from '../src/index.ts';

/** The samples and variables of the paper's eight data sets. */
const PAPER_SHAPES = [
  [71, 4088],
  [49, 7129],
  [72, 3571],
  [62, 2000],
  [102, 6033],
  [62, 4026],
  [63, 2308],
  [42, 5597],
];

export interface Dataset {
  design: Design;
  y: number[];
}

/** The CSV.gz files in `folder`, or else simulated data of the paper's shapes. */
export async function loadDatasets(folder: string): Promise<{ datasets: Dataset[]; source: string }> {
  const datasets: Dataset[] = [];
  if (!existsSync(folder)) {
    for (const [seed, [n, p]] of PAPER_SHAPES.entries()) {
      const { x, y } = simulateExpression({ n, p, seed });
      datasets.push({ design: new Design(x, { name: `${n} × ${p}` }), y });
    }
    return { datasets, source: 'simulated data' };
  }
  for (const file of readdirSync(folder).filter((each) => each.endsWith('.csv.gz'))) {
    const { x, y } = await loadDataset(join(folder, file), { response: 'y' });
    datasets.push({ design: x, y });
  }
  return { datasets, source: folder };
}

/** Standard normal columns, each with this correlation to the one before. */
export function autoregressive(n: number, p: number, correlation: number, random: RandomStream) {
  const data = new Float64Array(n * p);
  const fresh = Math.sqrt(1 - correlation ** 2);
  for (let k = 0; k < data.length; k++)
    data[k] = k < n ? random.normal() : correlation * data[k - n] + fresh * random.normal();
  return { data, shape: [n, p], order: 'column-major' } as const;
}
