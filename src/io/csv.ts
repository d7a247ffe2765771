import Papa from 'papaparse';
import { describe, InputError } from '../data/errors.ts';

/** A table of numbers, with samples in rows. */
export interface Table {
  /** One for each column. A repeated name gets a suffix: a, a.1, a.2. */
  names: string[];
  /** The names that were repeated. */
  repeated: string[];
  /** A cell that is not a number is NaN. */
  rows: Float64Array[];
  /** By column, a message about its first cell that is not a number. It matters only if the column is used. */
  problems: Map<number, string>;
  /** The first column, if it names the samples. */
  sampleNames: string[] | null;
}

const MISSING = /^\s*(|NA|N\/A|NaN|null)\s*$/i;
const DECIMAL = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;
/** Headers that R, pandas and people give to a column of sample names, which may well be numbers. */
const SAMPLE_HEADER = /^(|id|index|sample[ _.]?(id|name)?|unnamed: 0|\.\.\.1)$/i;

/** Calls `visit` with the cells of each row that is not blank. `source` names the text in messages. */
export function forEachRow(text: string, source: string, visit: (cells: string[], place: string) => void): void {
  const [header] = text.trimStart().split(/[\r\n]/, 1);
  const cellsWith = (delimiter: string) => Papa.parse<string[]>(header, { delimiter }).data[0]?.length ?? 0;
  let line = 0;
  Papa.parse<string[]>(text.replaceAll(/\r\n?/g, '\n'), {
    delimiter: [',', '\t', ';'].reduce((best, delimiter) =>
      cellsWith(delimiter) > cellsWith(best) ? delimiter : best,
    ),
    step({ data: cells, errors }) {
      const place = `${source}, line ${++line}`;
      if (errors.length > 0) throw new InputError(`${place}: ${errors[0].message}`);
      if (cells.some((cell) => cell.trim() !== '')) visit(cells, place);
    },
  });
}

/**
 * Reads delimited text with a header row. The first column names the samples if its header cell is
 * empty, absent or says so, or if none of its cells is a number.
 */
export function parseTable(text: string, source = 'the table'): Table {
  const header: string[] = [];
  const rows: Float64Array[] = [];
  const firstCells: string[] = [];
  const problems = new Map<number, string>();

  forEachRow(text, source, (cells, place) => {
    // A separator at the end of every line makes no column.
    while (cells.length > header.length && cells.at(-1)?.trim() === '') cells.pop();
    if (header.length === 0) {
      for (const cell of cells) header.push(cell.trim());
      if (cells.every((cell) => DECIMAL.test(cell)))
        throw new InputError(`${source} must begin with a header row that names the columns`);
      return;
    }
    // R's write.table gives the row names no header cell.
    if (rows.length === 0 && cells.length === header.length + 1) header.unshift('');
    if (cells.length !== header.length)
      throw new InputError(`${place}: there are ${cells.length} cells, but the header has ${header.length}`);
    const row = new Float64Array(cells.length);
    for (let j = 0; j < cells.length; j++) {
      // Number() alone would read an empty cell as 0, and 0x1F as 31.
      row[j] = DECIMAL.test(cells[j]) ? Number(cells[j]) : Number.NaN;
      if (Number.isFinite(row[j]) || problems.has(j)) continue;
      const problem = MISSING.test(cells[j]) ? 'has a missing value' : 'is not a finite number';
      problems.set(j, `${place}: column ${describe(header[j])} ${problem} (${describe(cells[j])})`);
    }
    firstCells.push(cells[0].trim());
    rows.push(row);
  });
  if (rows.length === 0) throw new InputError(`${source} needs a header row and at least one row of values`);

  const labelled =
    SAMPLE_HEADER.test(header[0]) || firstCells.every((cell) => !DECIMAL.test(cell) && !MISSING.test(cell));
  return { ...distinctNames(header), rows, problems, sampleNames: labelled ? firstCells : null };
}

function distinctNames(header: string[]): Pick<Table, 'names' | 'repeated'> {
  const taken = new Set(header);
  const nextSuffix = new Map<string, number>();
  const names = header.map((name) => {
    let suffix = nextSuffix.get(name) ?? 0;
    while (suffix > 0 && taken.has(`${name}.${suffix}`)) suffix++;
    nextSuffix.set(name, suffix + 1);
    return suffix > 0 ? `${name}.${suffix}` : name;
  });
  return { names, repeated: [...nextSuffix].flatMap(([name, suffix]) => (suffix > 1 ? [name] : [])) };
}

/** Writes rows as CSV. Text that a spreadsheet would run as a formula is kept as text. */
export function formatCsv(rows: (string | number | null)[][]): string {
  return `${Papa.unparse(rows, { escapeFormulae: true, newline: '\n' })}\n`;
}
