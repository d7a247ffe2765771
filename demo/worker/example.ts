import { simulateExpression } from 'lassoscreen';
import { formatCsv } from 'lassoscreen/io';

/** Simulated expression as a file, and the genes that its response `y` depends on. */
export function makeExample(): { file: File; truth: string[] } {
  const { x, y, names, truth } = simulateExpression({ n: 120, p: 2000 });
  const rows = x.map((row, i) => [`s${i + 1}`, ...[y[i], ...row].map((value) => Number(value.toFixed(3)))]);
  const file = new File([formatCsv([['sample', 'y', ...names], ...rows])], 'example.csv', { type: 'text/csv' });
  return { file, truth: truth.map((gene) => names[gene]) };
}
