import { Design } from '../data/design.ts';
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import { parseTable, type Table } from './csv.ts';

/** Reads a CSV file's contents. A `name` that ends in .gz marks them as gzipped. */
export async function readTable(contents: Blob, name: string): Promise<Table> {
  const stream = /\.gz$/i.test(name)
    ? contents.stream().pipeThrough(new DecompressionStream('gzip'))
    : contents.stream();
  const text = await new Response(stream).text().catch((cause) => {
    throw new InputError(`${name} could not be read: ${cause.message}`, { cause });
  });
  return parseTable(text, name);
}

export interface SplitOptions {
  /** The name of the response's column. Without one, every column is a variable and `y` is null. */
  response?: string;
  /** Columns to leave out. */
  ignore?: readonly string[];
  /** The name of the data set. */
  name?: string;
}

/** Splits a table into a design and a response. */
export function splitTable(table: Table, options: SplitOptions & { response: string }): { x: Design; y: number[] };
export function splitTable(table: Table, options?: SplitOptions): { x: Design; y: number[] | null };
export function splitTable({ names, rows }: Table, { response, ignore = [], name }: SplitOptions = {}) {
  const absent = [...(response === undefined ? [] : [response]), ...ignore].find((each) => !names.includes(each));
  if (absent !== undefined)
    throw new OptionError(`There is no column ${describe(absent)}. The columns are ${listSome(names)}`);
  const column = response === undefined ? -1 : names.indexOf(response);
  if (column >= 0 && names.lastIndexOf(names[column]) !== column) {
    throw new InputError(`More than one column is named ${describe(response)}`);
  }

  const kept = names.flatMap((each, j) => (j === column || ignore.includes(each) ? [] : [j]));
  const data = new Float64Array(rows.length * kept.length);
  for (const [i, row] of rows.entries()) for (let k = 0; k < kept.length; k++) data[i * kept.length + k] = row[kept[k]];
  const matrix = { data, shape: [rows.length, kept.length], order: 'row-major' } as const;
  const x = new Design(matrix, { names: kept.length > 0 ? kept.map((j) => names[j]) : undefined, name });
  return { x, y: column < 0 ? null : rows.map((row) => row[column]) };
}
