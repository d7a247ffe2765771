/** Finds a table's header among its first rows. */
import { InputError } from '../data/errors.ts';
import { isBlank, isMissing, looksLikeNumber } from './cells.ts';

export interface Header {
  /** Its index among the rows that were given. */
  index: number;
  names: string[];
  /** The number of empty columns to the left of the table. */
  indent: number;
  /** Whether it had no cell above the row names, as R's write.table leaves it. */
  short: boolean;
}

/** `!` begins GEO's lines of metadata. `#N/A` is a missing value. */
export function isComment(text: string): boolean {
  const first = text[text[0] === '"' ? 1 : 0];
  return first === '!' || (first === '#' && !text.startsWith('#N/A'));
}

/** The number of cells up to the last that is filled. */
export function spanOf(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

/** The most common of the widths above 1, or else 1. */
export function usualWidth(widths: number[]): number {
  const counts = new Map<number, number>([[1, 0]]);
  for (const width of widths) if (width > 1) counts.set(width, (counts.get(width) ?? 0) + 1);
  return [...counts].reduce((best, each) => ((each[1] - best[1] || each[0] - best[0]) > 0 ? each : best))[0];
}

/** Whether, from the column `start` on, a row has no word above a number, and has numbers or levels that recur. */
function resemblesData(row: string[], below: string[][], start: number): boolean {
  const has = (test: (cell: string, j: number) => boolean) =>
    row.some((cell, j) => j >= start && !isMissing(cell) && test(cell, j));
  if (has((cell, j) => !looksLikeNumber(cell) && looksLikeNumber(below[0]?.[j] ?? ''))) return false;
  return has((cell, j) => looksLikeNumber(cell) || below.some((cells) => cells[j] === cell));
}

/** The header is the first row that is about as full as the table. `rows` has no blank ones. */
export function findHeader(rows: string[][], source: string): Header {
  const spans = rows.map((cells) => (isComment(cells[0]) ? 0 : spanOf(cells)));
  const width = usualWidth(spans);
  const indent = Math.min(
    width - 1,
    ...rows.flatMap((cells, k) => (spans[k] < width ? [] : cells.findIndex((cell) => !isBlank(cell)))),
  );
  const isFull = (cells: string[]) =>
    cells.slice(indent + 1).filter((cell) => !isBlank(cell)).length * 2 >= width - indent - 1;
  let index = rows.findIndex((cells, k) => spans[k] >= width && isFull(cells));
  if (index < 0) throw new InputError(`${source} needs a header row and at least one row of values`);

  // A header that is one cell short, or is written as a comment, lies just above the first full row.
  const above = rows[index - 1] ?? [];
  const isData = resemblesData(rows[index], rows.slice(index + 1), indent + 1);
  if (index > 0 && spanOf(above) >= width - 1 && (isData || (width > 3 && !isComment(above[0]) && isFull(above))))
    index--;

  const names = rows[index].slice(indent, spanOf(rows[index])).map((cell) => cell.trim().normalize());
  names[0] = names[0].replace(/^#\s*(?=\S)/, '');
  const short = rows[index].length === width - 1;
  if (short) names.unshift('');
  // pandas numbers the columns that have no names.
  if (names.every(looksLikeNumber) && names.some((name, j) => name !== String(j)))
    throw new InputError(`${source} must begin with a header row that names all ${width - indent} columns`);
  return { index, names, indent, short };
}
