import type { Words } from './cells.ts';

/** Whole rows, or whole columns, one after another. A cell that holds no number is NaN. */
export interface Band {
  /** The index of the first row or column. */
  first: number;
  count: number;
  values: ArrayLike<number>;
}

/** A file's cells as they lie, before anything is known about which are samples and which are variables. */
export interface Table {
  /** Names the file in messages. */
  source: string;
  /** The header's cells. An array's columns are named by their numbers, from 0. */
  columnNames: string[];
  /** The first column's cells as they are written. Null for an array, which has only numbers. */
  rowNames: string[] | null;
  rowCount: number;
  /** Whether the format says that rows are variables, as GEO's and GCT do. */
  transposed: boolean;
  /** What such a file says about its samples, one in each row. */
  annotations: Table | null;
  /** What was done to read the file, in words. */
  notes: string[];
  /** Whether bands are of rows or of columns. */
  order: 'row-major' | 'column-major';
  /** One pass over the numbers. */
  bands(): Iterable<Band> | AsyncIterable<Band>;
  words: Words;
  /** Where a row is in the file, such as "line 7". */
  placeOf(row: number): string;
}

export function range(length: number): number[] {
  const indices = new Array<number>(length);
  for (let index = 0; index < length; index++) indices[index] = index;
  return indices;
}

/** A choice of a table's cells. The indices in each list are distinct. */
export interface Selection {
  rows: readonly number[];
  columns: readonly number[];
}

/** Calls `visit` for each band that has selected cells, with offsets into it for the selected rows and columns. */
export async function visitBands(
  table: Table,
  { rows, columns }: Selection,
  visit: (values: ArrayLike<number>, rows: Axis, columns: Axis) => void,
): Promise<void> {
  const byRow = table.order === 'row-major';
  const [strips, within] = byRow ? [rows, columns] : [columns, rows];
  const sizes = [table.rowCount, table.columnNames.length];
  const [stripCount, length] = byRow ? sizes : sizes.reverse();
  if (strips.length === 0 || within.length === 0) return;
  const placeOfStrip = new Int32Array(stripCount).fill(-1);
  for (const [place, strip] of strips.entries()) placeOfStrip[strip] = place;
  const inner = { offsets: Int32Array.from(within), places: Int32Array.from(range(within.length)) };

  let left = strips.length;
  for await (const { first, count, values } of table.bands()) {
    const present = Int32Array.from(range(count)).filter((k) => placeOfStrip[first + k] >= 0);
    const outer = { offsets: present.map((k) => k * length), places: present.map((k) => placeOfStrip[first + k]) };
    if (present.length > 0) visit(values, byRow ? outer : inner, byRow ? inner : outer);
    left -= present.length;
    if (left === 0) return;
  }
}

/** Some rows, or columns, of a band. A cell is at the sum of its row's and its column's offsets. */
export interface Axis {
  offsets: Int32Array;
  /** Where each stands in the selection. */
  places: Int32Array;
}

/** The first rows and columns as text, under the header. */
export async function previewTable(table: Table, { rows = 8, columns = 8 } = {}): Promise<string[][]> {
  const header = table.columnNames.slice(0, columns);
  const cells = range(Math.min(rows, table.rowCount)).map(() => header.map(() => ''));
  await visitBands(table, { rows: range(cells.length), columns: range(header.length) }, (values, down, across) => {
    for (const [a, i] of down.places.entries()) {
      for (const [b, j] of across.places.entries()) {
        const value = values[down.offsets[a] + across.offsets[b]];
        const written = j === 0 ? table.rowNames?.[i] : table.words.get(j)?.[i];
        cells[i][j] = written ?? (Number.isNaN(value) ? '' : String(value));
      }
    }
  });
  return [header, ...cells];
}
