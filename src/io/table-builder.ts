import { describe, InputError } from '../data/errors.ts';
import { checkLimit } from '../data/limits.ts';
import { CellReader, type DecimalMark, isWhole, keptText, looksLikeNumber } from './cells.ts';
import { type Header, isComment, spanOf } from './header.ts';
import type { Table } from './table.ts';

/** A band holds about this many values, and enough rows that turning it into columns stays in cache. */
const BAND_VALUES = 1 << 16;
const LEAST_BAND_ROWS = 16;
const SUMMARY_ROW = /^((grand )?totals?|sum|mean|average):?$/i;

/** The end of a line that has no quotes, and so needs no splitting. */
export interface Run {
  text: string;
  delimiter: string;
}

/** Collects the rows of a text file or a sheet in typed arrays. */
export class TableBuilder {
  readonly cells: CellReader;
  private readonly row: Float64Array;
  private readonly bands: { first: number; count: number; values: Float64Array }[] = [];
  private readonly rowNames: string[] = [];
  private readonly lines: number[] = [];

  constructor(
    private readonly source: string,
    private readonly header: Omit<Header, 'index'>,
    /** What the file's rows are called. */
    private readonly unit: 'line' | 'row',
    decimal?: DecimalMark,
  ) {
    checkLimit('columns', header.names.length, source);
    this.cells = new CellReader(decimal);
    this.row = new Float64Array(header.names.length);
  }

  /** Adds a row: `cells`, of which there is at least one, and then those of `run`. */
  add(line: number, cells: string[], run?: Run): void {
    const { row, header } = this;
    const index = this.lines.length;
    const isRemark = isComment(cells[0]);
    if (run && (header.indent > 0 || isRemark)) {
      this.add(line, cells.concat(run.text.split(run.delimiter)));
      return;
    }
    if (isRemark && spanOf(cells) < row.length) return;
    if (header.indent > 0 && spanOf(cells.splice(0, header.indent)) > 0)
      throw this.error(line, 'there is a cell to the left of the table');

    let count = Math.min(cells.length, row.length);
    for (let j = 0; j < count; j++) row[j] = this.cells.read(cells[j], index, j);
    let extra = cells.slice(count);
    if (run) {
      const { column, rest } = this.cells.readRun(run.text, run.delimiter, index, count, row);
      count = column;
      if (rest.length > 0) extra = extra.concat(rest);
    }
    // A separator at the end of a line makes no column.
    count += spanOf(extra);
    if (count !== row.length)
      throw this.error(
        line,
        `there ${count === 1 ? 'is 1 cell' : `are ${count} cells`}, but the header has ${row.length}`,
      );
    this.keep(line, this.cells.words.get(0)?.[index] ?? keptText(cells[0].trim()));
  }

  lineOf(row: number): number {
    return this.lines[row];
  }

  finish(notes: string[]): Table {
    const { source, header, unit, rowNames, lines, bands } = this;
    if (lines.length === 0) throw new InputError(`${source} needs a header row and at least one row of values`);
    if (header.short) this.checkRowNames();
    while (lines.length > 1 && SUMMARY_ROW.test(rowNames[lines.length - 1])) {
      notes.push(`${source}, ${unit} ${lines.pop()}: the summary row ${describe(rowNames.pop())} is left out`);
      if (--bands[bands.length - 1].count === 0) bands.pop();
      for (const words of this.cells.words.values()) words.length = Math.min(words.length, lines.length);
    }
    const marked = rowNames.findIndex(isComment);
    if (marked >= 0 && !rowNames.every(isComment))
      notes.push(
        `${source}, ${unit} ${lines[marked]}: ${describe(rowNames[marked])} has a full row, so it is no comment`,
      );
    return {
      source,
      columnNames: header.names,
      rowNames,
      rowCount: lines.length,
      transposed: false,
      annotations: null,
      notes,
      order: 'row-major',
      bands: () => bands,
      words: this.cells.words,
      placeOf: (row) => `${unit} ${lines[row]}`,
    };
  }

  private keep(line: number, name: string): void {
    const { row, lines } = this;
    let band = this.bands.at(-1);
    if (!band || band.count * row.length === band.values.length) {
      const rows = Math.max(LEAST_BAND_ROWS, Math.floor(BAND_VALUES / row.length));
      band = { first: lines.length, count: 0, values: new Float64Array(rows * row.length) };
      this.bands.push(band);
    }
    band.values.set(row, band.count++ * row.length);
    this.rowNames.push(name);
    checkLimit('cells', lines.push(line) * row.length, this.source);
  }

  /** A header that merely lost a name would otherwise put every name over the wrong column. */
  private checkRowNames(): void {
    const { rowNames, row } = this;
    if (new Set(rowNames).size < rowNames.length || rowNames.some((name) => looksLikeNumber(name) && !isWhole(name)))
      throw this.error(this.lines[0], `there are ${row.length} cells, but the header has ${row.length - 1}`);
  }

  private error(line: number, problem: string): InputError {
    return new InputError(`${this.source}, ${this.unit} ${line}: ${problem}`);
  }
}

export function skippedNote(source: string, rows: number): string[] {
  return rows > 0
    ? [`${source}: ${rows === 1 ? '1 row above the header is' : `${rows} rows above the header are`} skipped`]
    : [];
}
