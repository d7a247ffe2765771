import { InputError } from '../data/errors.ts';
import { oneOf, parseOptions, text, v } from '../data/options.ts';
import { DECIMAL_MARKS, type DecimalMark } from './cells.ts';
import { type Contents, signatureOf, unreadable } from './contents.ts';
import { readDelimited } from './formats/delimited.ts';
import type { Table } from './table.ts';

export interface ReadOptions {
  /** The sheet of a workbook. Default: the first. */
  sheet?: string;
  /** The decimal mark of a text file. Default: the one that it uses. */
  decimal?: DecimalMark;
}

const schema = v.strictObject({ sheet: v.optional(text), decimal: v.optional(oneOf(DECIMAL_MARKS)) });

/** Reads a file of any supported format, which is known by its first bytes. `name` is for messages. */
export async function readTable(contents: Contents, name: string, options: ReadOptions = {}): Promise<Table> {
  const { sheet, decimal } = parseOptions(schema, options);
  try {
    const signature = await signatureOf(contents);
    if (signature.startsWith('\x93NUMPY')) return await (await import('./formats/npy.ts')).readNpy(contents, name);
    // A header may begin with the gene PAR1, but Parquet's next byte is no text.
    if (/^PAR1[^\t -~]/.test(signature))
      return await (await import('./formats/parquet.ts')).readParquet(contents, name);
    if (signature.startsWith('PK\x03\x04'))
      return await (await import('./formats/workbook.ts')).readWorkbook(contents, name, sheet);
    if (signature.startsWith('\xd0\xcf\x11\xe0'))
      throw new InputError(`${name} is an xls or a password-protected workbook; save it as plain xlsx or CSV`);
    return await readDelimited(contents, name, decimal);
  } catch (error) {
    throw unreadable(name, error);
  }
}

/** A file's name without its format. A study's random draws depend on it. */
export function datasetName(fileName: string): string {
  return fileName.replace(/(\.(csv|tsv|txt|gct|xlsx|npy|parquet))?(\.gz)?$/i, '');
}
