import { align } from '../src/cli/terminal.ts';
import type { Rows } from '../src/io/index.ts';

/** Aligns columns: text to the left, numbers to the right. */
export function formatTable(rows: Rows, formatNumber: (value: number) => string = String): string {
  const texts = rows.map((row) => row.map((cell) => (typeof cell === 'number' ? formatNumber(cell) : (cell ?? ''))));
  return align(
    texts,
    rows[rows.length - 1].map((cell) => typeof cell === 'number'),
  ).join('\n');
}
