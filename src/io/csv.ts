import Papa from 'papaparse';
import { describe, InputError } from '../data/errors.ts';

/** A table of numbers, with samples in rows. */
export interface Table {
  /** One for each column. */
  names: string[];
  rows: Float64Array[];
  /** The first column, if it holds labels and not numbers. */
  sampleNames: string[] | null;
}

const MISSING = /^(|NA|N\/A|NaN|null)$/i;
const DECIMAL = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

/**
 * Reads delimited text with a header row. The first column is taken for sample names if its header
 * cell is empty or absent, as R and pandas write it, or if none of its cells is a number.
 * `source` names the text in messages.
 */
export function parseTable(text: string, source = 'the table'): Table {
  let header: string[] | undefined;
  let width = 0;
  let line = 0;
  const firstCells: { cell: string; line: number }[] = [];
  const rows: Float64Array[] = [];
  const fail = (problem: string, at = line) => new InputError(`${source}, line ${at}: ${problem}`);

  function toNumber(cell: string, name: string, at = line): number {
    const value = Number(cell);
    // Number() alone would read an empty cell as 0, and 0x1F as 31.
    if (DECIMAL.test(cell) && Number.isFinite(value)) return value;
    const problem = MISSING.test(cell.trim()) ? 'has a missing value' : 'is not a finite number';
    throw fail(`column ${describe(name)} ${problem} (${describe(cell)})`, at);
  }

  function addRow(cells: string[], names: string[]): void {
    if (rows.length === 0 && cells.length === names.length + 1) names.unshift('');
    if (cells.length !== names.length) throw fail(`there are ${cells.length} cells, but the header has ${width}`);
    const row = new Float64Array(cells.length);
    for (let j = 1; j < cells.length; j++) row[j] = toNumber(cells[j], names[j]);
    firstCells.push({ cell: cells[0], line });
    rows.push(row);
  }

  Papa.parse<string[]>(text, {
    delimiter: delimiterOf(text),
    step({ data: cells, errors }) {
      line++;
      if (errors.length > 0) throw fail(errors[0].message);
      if (cells.every((cell) => cell.trim() === '')) return;
      if (header) addRow(cells, header);
      else {
        header = cells.map((cell) => cell.trim());
        width = header.length;
      }
    },
  });
  if (!header || rows.length === 0) throw new InputError(`${source} needs a header row and at least one row of values`);
  if (header.length < 2)
    throw new InputError(`${source} has one column; cells must be separated by commas, semicolons or tabs`);
  if (header.every((name) => DECIMAL.test(name)))
    throw new InputError(`${source} must begin with a header row that names the columns`);

  const isLabel = ({ cell }: { cell: string }) => !DECIMAL.test(cell) && !MISSING.test(cell.trim());
  if (header[0] === '' || firstCells.every(isLabel)) {
    const sampleNames = firstCells.map(({ cell }) => cell.trim());
    return { names: header.slice(1), rows: rows.map((row) => row.subarray(1)), sampleNames };
  }
  for (const [i, first] of firstCells.entries()) rows[i][0] = toNumber(first.cell, header[0], first.line);
  return { names: header, rows, sampleNames: null };
}

/** The separator that splits the header into the most cells. */
function delimiterOf(text: string): string {
  const [header] = text.trimStart().split('\n', 1);
  const cells = (delimiter: string) => Papa.parse<string[]>(header, { delimiter }).data[0]?.length ?? 0;
  return [',', '\t', ';'].reduce((best, delimiter) => (cells(delimiter) > cells(best) ? delimiter : best));
}

/** Writes rows as CSV. Text that a spreadsheet would run as a formula is kept as text. */
export function formatCsv(rows: (string | number | null)[][]): string {
  return `${Papa.unparse(rows, { escapeFormulae: true, newline: '\n' })}\n`;
}
