/** Reads the user's files. The last ones are kept, so that another analysis need not read them again. */
import {
  type DatasetOptions,
  datasetName,
  previewTable,
  type ReadOptions,
  readTable,
  type Table,
} from 'lassoscreen/io';

export interface Source extends ReadOptions {
  /** A new one for each change, since a file that crosses to a worker loses its identity. */
  id: number;
  file: File;
  /** A second table, with a row for each sample. */
  samples?: File;
}

/** What the columns mean. */
export type Roles = Omit<DatasetOptions, 'samples' | 'name' | 'id'> & { id?: string };

/** What the page needs to know about a source. */
export interface Overview {
  preview: string[][];
  rows: number;
  /** The names along each axis, and those that the samples' tables add. */
  names: { columns: string[]; rows: string[]; further: string[] };
  transposed: boolean;
}

let last: { id: number; table: Table; samples?: Table } | null = null;

async function tablesOf({ id, file, samples, sheet, decimal }: Source) {
  if (last?.id !== id) {
    last = null;
    const table = await readTable(file, file.name, { sheet, decimal });
    last = { id, table, samples: samples && (await readTable(samples, samples.name, { decimal })) };
  }
  return last;
}

export async function overviewOf(source: Source): Promise<Overview> {
  const { table, samples } = await tablesOf(source);
  const further = [samples, table.annotations].flatMap((each) => each?.columnNames ?? []);
  return {
    preview: await previewTable(table, { rows: 6, columns: 8 }),
    rows: table.rowCount,
    names: { columns: table.columnNames, rows: table.rowNames ?? [], further },
    transposed: table.transposed,
  };
}

/** The arguments of `toDataset`. */
export async function open<Given extends Roles>(source: Source, roles: Given) {
  const { table, samples } = await tablesOf(source);
  return [table, { ...roles, samples, name: datasetName(source.file.name) }] as const;
}

/** The flags with which the command line reads a source in the same way. */
export function flagsOf({ samples, sheet, decimal }: Source, roles: Roles): object {
  return { ...roles, samples: samples?.name, sheet, decimal };
}
