import { Design } from '../data/design.ts';
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import type { FlatMatrix } from '../data/input.ts';
import { parseTable, type Table } from './csv.ts';

/** A file's text. A `name` that ends in .gz marks it as gzipped. */
export function readText(contents: Blob, name: string): Promise<string> {
  const stream = /\.gz$/i.test(name)
    ? contents.stream().pipeThrough(new DecompressionStream('gzip'))
    : contents.stream();
  return new Response(stream).text().catch((cause) => {
    throw new InputError(`${name} could not be read: ${cause.message}`, { cause });
  });
}

/** Reads a CSV file, plain or gzipped. */
export async function readTable(contents: Blob, name: string): Promise<Table> {
  return parseTable(await readText(contents, name), name);
}

function requireColumns({ names }: Table, wanted: readonly string[]): void {
  const absent = wanted.find((name) => !names.includes(name));
  if (absent !== undefined)
    throw new OptionError(`There is no column ${describe(absent)}. The columns are ${listSome(names)}`);
}

/** The numbers in some of a table's columns. */
export function numericColumns({ rows, problems }: Table, columns: number[]): FlatMatrix {
  const faulty = columns.find((j) => problems.has(j));
  if (faulty !== undefined) throw new InputError(problems.get(faulty));
  const data = new Float64Array(rows.length * columns.length);
  for (const [i, row] of rows.entries())
    for (let k = 0; k < columns.length; k++) data[i * columns.length + k] = row[columns[k]];
  return { data, shape: [rows.length, columns.length], order: 'row-major' };
}

export function namedColumn(table: Table, name: string): number[] {
  requireColumns(table, [name]);
  if (table.repeated.includes(name)) throw new InputError(`More than one column is named ${describe(name)}`);
  return Array.from(numericColumns(table, [table.names.indexOf(name)]).data);
}

export interface SplitOptions {
  /** The name of the response's column. */
  response?: string;
  /** Columns to leave out. They need not hold numbers. */
  ignore?: readonly string[];
  /** The name of the data set. */
  name?: string;
}

/** Splits a table into a design and, if one is named, a response. */
export function splitTable(table: Table, options: SplitOptions & { response: string }): { x: Design; y: number[] };
export function splitTable(table: Table, options?: SplitOptions): { x: Design; y: number[] | null };
export function splitTable(table: Table, { response, ignore = [], name }: SplitOptions = {}) {
  const { names, sampleNames } = table;
  if (names.length < 2)
    throw new InputError('The table has one column; cells must be separated by commas, semicolons or tabs');
  requireColumns(table, ignore);
  const y = response === undefined ? null : namedColumn(table, response);
  const kept = [...names.keys()].filter(
    (j) => !(j === 0 && sampleNames) && names[j] !== response && !ignore.includes(names[j]),
  );
  if (kept.length === 0) throw new InputError('The table has no columns left for variables');
  return { x: new Design(numericColumns(table, kept), { names: kept.map((j) => names[j]), name }), y };
}
