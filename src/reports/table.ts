/** A report's tables, and how their cells read. */
import { formatP } from '../inference/findings.ts';
import type { Cell, Rows } from '../io/csv.ts';

export interface Column {
  /** Its header in a CSV file. */
  key: string;
  /** Its header for readers. */
  label: string;
  /** How readers see its numbers. Default: four digits. CSV files have all of them. */
  format?: 'p' | 'percent' | 'tenths' | 'thousandths' | 'precise' | 'exact';
}

export interface ReportTable {
  /** Its file's name, without `.csv`. */
  name: string;
  title: string;
  /** How to read it. */
  note?: string;
  columns: Column[];
  rows: Cell[][];
  /** Whether it is for looking things up, and so left out of the terminal and the HTML report. */
  detail?: boolean;
}

type Field<Item> = [label: string, value: (item: Item, index: number) => Cell, format?: Column['format']];

/** Columns by their keys. */
export type Fields<Item> = Record<string, Field<Item>>;

/** A row for each item. */
export function tabulate<Item>(items: readonly Item[], fields: Fields<Item>): Pick<ReportTable, 'columns' | 'rows'> {
  const entries = Object.entries(fields);
  return {
    columns: entries.map(([key, [label, , format]]) => ({ key, label, format })),
    rows: items.map((item, index) => entries.map(([, [, value]]) => value(item, index))),
  };
}

export function detailTable(name: string, title: string, [header, ...rows]: Rows): ReportTable {
  const columns = header.map(String).map((key) => ({ key, label: key.replaceAll('_', ' ') }));
  return { name, title, columns, rows, detail: true };
}

export function fourDigits(value: number): string {
  return Number.isInteger(value) ? String(value) : value.toPrecision(4);
}

const FORMATS = {
  p: formatP,
  percent: (share: number) => `${(100 * share).toFixed(1)}%`,
  tenths: (value: number) => value.toFixed(1),
  thousandths: (value: number) => value.toFixed(3),
  exact: String,
  precise: (value: number) => value.toPrecision(7),
};

export function formatCell(cell: Cell, { format }: Column): string {
  return typeof cell === 'number' ? (format ? FORMATS[format] : fourDigits)(cell) : (cell ?? '–');
}

/** The columns that have something to show, each with its place in a row and whether it holds numbers. */
export function shownColumns({ columns, rows }: ReportTable): (Column & { index: number; numeric: boolean })[] {
  return columns
    .map((column, index) => ({ ...column, index, numeric: rows.some((row) => typeof row[index] === 'number') }))
    .filter(({ index }) => rows.some((row) => (row[index] ?? '') !== ''));
}

const LONG_TEXT = 45;

/** The class of a cell, or of a header, in `REPORT_STYLE`. */
export function cellClass({ numeric }: { numeric: boolean }, cell?: Cell): string | undefined {
  if (numeric) return 'number';
  return typeof cell === 'string' && cell.length > LONG_TEXT ? 'long' : undefined;
}
