/** Splits delimited text into records and cells. */
import Papa from 'papaparse';
import { InputError } from '../../data/errors.ts';
import { isComment, usualWidth } from '../header.ts';

/** One row's text. It spans lines if a quoted cell does. */
export interface TextRecord {
  text: string;
  line: number;
}

/** In order of preference: a file with tabs or semicolons may well have commas in its cells. */
const DELIMITERS = ['\t', ';', ',', '|'];
const MOST_LINES_IN_A_CELL = 1000;

/** Columns that are parted by spaces may be aligned with more. */
export function tidy(text: string, delimiter: string): string {
  return delimiter === ' ' ? text.trim().replaceAll(/ {2,}/g, ' ') : text;
}

function parse(text: string, delimiter: string): { cells: string[]; problem?: string } {
  if (!text.includes('"')) return { cells: text.split(delimiter) };
  const { data, errors } = new Papa.Parser({ delimiter }).parse(
    text.trimEnd().endsWith('"') ? text.trimEnd() : text,
    0,
    false,
  );
  return { cells: data[0] ?? [''], problem: errors[0]?.message };
}

/** For titles and guesses, where faulty quotes do no harm. */
export function looseCells(text: string, delimiter: string): string[] {
  return parse(tidy(text, delimiter), delimiter).cells;
}

export function splitCells({ text, line }: TextRecord, delimiter: string, source: string): string[] {
  const { cells, problem } = parse(text, delimiter);
  if (problem) throw new InputError(`${source}, line ${line}: ${problem}`);
  return cells;
}

/** The delimiter that gives the most records the same number of cells. */
export function findDelimiter(records: TextRecord[]): string {
  const texts = records.map(({ text }) => text).filter((text) => !isComment(text));
  const scores = DELIMITERS.map((delimiter) => {
    const widths = texts.map((text) => (text.includes(delimiter) ? looseCells(text, delimiter).length : 1));
    const usual = usualWidth(widths);
    return widths.filter((width) => width > 1 && Math.abs(width - usual) <= 1).length;
  });
  const best = Math.max(...scores);
  const spaced = texts.filter((text) => text.trim().includes(' ')).length;
  return best < 2 && spaced > Math.max(best, texts.length / 2) ? ' ' : DELIMITERS[scores.indexOf(best)];
}

function endsInsideQuotes(text: string): boolean {
  let [count, opens] = [0, false];
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) {
    // A quote within an unquoted cell, as in 5", opens nothing.
    if (count % 2 === 0) opens = at === 0 || DELIMITERS.includes(text[at - 1]) || (opens && text[at - 1] === '"');
    if (opens) count++;
  }
  return count % 2 === 1;
}

/** Joins lines into records, and leaves out those with nothing but separators. */
export class RecordReader {
  private line = 0;
  private open: TextRecord | null = null;

  constructor(private readonly source: string) {}

  take(lines: string[]): TextRecord[] {
    const records: TextRecord[] = [];
    for (const text of lines) {
      this.line++;
      const record = this.open ? { ...this.open, text: `${this.open.text}\n${text}` } : { text, line: this.line };
      this.open = !isComment(record.text) && endsInsideQuotes(record.text) ? record : null;
      if (this.line - record.line > MOST_LINES_IN_A_CELL) this.finish();
      if (!this.open && /[^\s,;|"]/.test(record.text)) records.push(record);
    }
    return records;
  }

  finish(): void {
    if (this.open) throw new InputError(`${this.source}, line ${this.open.line}: a quote is never closed`);
  }
}
