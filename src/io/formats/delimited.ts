/** CSV, TSV and their kin. */
import { describe, InputError } from '../../data/errors.ts';
import type { DecimalMark } from '../cells.ts';
import { type Contents, readLines } from '../contents.ts';
import { findHeader, isComment } from '../header.ts';
import type { Table } from '../table.ts';
import { skippedNote, TableBuilder } from '../table-builder.ts';
import { type Dialect, expressionDialect } from './expression.ts';
import { findDelimiter, looseCells, RecordReader, splitCells, type TextRecord, tidy } from './records.ts';

/** The layout is judged from this many records, or fewer if they are long. */
const OPENING_RECORDS = 200;
const OPENING_CHARACTERS = 1 << 18;
const LEAST_LONG_RECORDS = 4;

function showsLayout(records: TextRecord[]): boolean {
  let [count, characters, long] = [0, 0, 0];
  for (const { text } of records) {
    if (isComment(text)) continue;
    count++;
    characters += text.length;
    if (characters > OPENING_CHARACTERS) long++;
  }
  return count >= OPENING_RECORDS || long >= LEAST_LONG_RECORDS;
}

class DelimitedReader {
  private readonly delimiter: string;
  private readonly dialect: Dialect | null;
  private readonly builder: TableBuilder;
  private readonly notes: string[];

  constructor(
    private readonly source: string,
    all: TextRecord[],
    private readonly decimal?: DecimalMark,
  ) {
    // Excel's hint at the delimiter would pass for a header.
    const records = all.filter(({ text, line }) => line > 1 || !/^"?sep=/i.test(text));
    this.dialect = expressionDialect(records, source);
    const body = records.slice(this.dialect?.headerIndex ?? 0);
    const opening = body.slice(0, body.findIndex(({ text }) => !isComment(text)) + OPENING_RECORDS);
    this.delimiter = this.dialect ? '\t' : findDelimiter(opening);
    const rows = opening.map(({ text }) => looseCells(text, this.delimiter));
    const header = findHeader(this.dialect ? rows.slice(0, 1) : rows, source);
    splitCells({ ...body[header.index], text: tidy(body[header.index].text, this.delimiter) }, this.delimiter, source);
    this.notes = skippedNote(source, header.index);
    const names = this.dialect?.header(header.names) ?? header.names;
    this.builder = new TableBuilder(source, { ...header, names }, 'line', decimal);
    this.add(body.slice(header.index + 1));
  }

  add(records: TextRecord[]): void {
    const { delimiter, dialect, source, builder } = this;
    for (const { text: raw, line } of records) {
      const text = tidy(raw, delimiter);
      // Papa splits as far as the last quote. The rest, nearly always the numbers, is read in place.
      let end = text.indexOf(delimiter, text.includes('"') ? text.lastIndexOf('"') : 0);
      for (let more = dialect?.labelColumns ?? 0; more > 0 && end >= 0; more--) end = text.indexOf(delimiter, end + 1);
      const head = end < 0 ? text : text.slice(0, end);
      const cells = isComment(text) ? looseCells(head, delimiter) : splitCells({ text: head, line }, delimiter, source);
      if (dialect?.takes(text)) continue;
      if (dialect) cells.splice(1, dialect.labelColumns);
      builder.add(line, cells, end < 0 ? undefined : { text: text.slice(end + 1), delimiter });
    }
  }

  finish(): Table {
    if (!this.decimal) this.checkMarks();
    const table = this.builder.finish(this.notes);
    return this.dialect?.finish(table) ?? table;
  }

  private checkMarks(): void {
    const { point, comma } = this.builder.cells.marks;
    const at = ({ row, text }: { row: number; text: string }) =>
      `line ${this.builder.lineOf(row)} has ${describe(text)}`;
    const advice = 'Save the numbers without separators of thousands, or set --decimal to point or comma';
    if (point && comma)
      throw new InputError(`${this.source} mixes decimal marks: ${at(point)} and ${at(comma)}. ${advice}`);
    const unusual = this.delimiter === ';' ? point : comma;
    if (unusual && !unusual.certain)
      throw new InputError(`${this.source}: ${at(unusual)}, which may be decimals or thousands. ${advice}`);
  }
}

export async function readDelimited(contents: Contents, source: string, decimal?: DecimalMark): Promise<Table> {
  const records = new RecordReader(source);
  let opening: TextRecord[] = [];
  let reader: DelimitedReader | undefined;
  for await (const lines of readLines(contents, source)) {
    if (reader) reader.add(records.take(lines));
    else {
      opening = opening.concat(records.take(lines));
      if (showsLayout(opening)) reader = new DelimitedReader(source, opening.splice(0), decimal);
    }
  }
  records.finish();
  return (reader ?? new DelimitedReader(source, opening, decimal)).finish();
}
