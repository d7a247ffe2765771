/** The flags and the loader of every command that reads data. */
import { type Command, Option } from 'commander';
import { DECIMAL_MARKS } from '../io/cells.ts';
import {
  type Dataset,
  type DatasetOptions,
  type LayoutOptions,
  MISSING_POLICIES,
  type ReadOptions,
  type SupervisedDataset,
  toDataset,
} from '../io/index.ts';
import { words } from './arguments.ts';
import { datasetName, loadTable } from './files.ts';
import { printable } from './terminal.ts';

export type LayoutFlags = ReadOptions & Omit<LayoutOptions, 'samples'> & { samples?: string };
export type DataFlags = LayoutFlags & Omit<DatasetOptions, keyof LayoutOptions | 'name'>;

export const FILE_HELP = 'CSV, TSV, xlsx, npy, Parquet, GCT or a GEO series matrix; - is standard input';

/** How a file lies. */
export function withLayoutFlags(command: Command): Command {
  return command
    .optionsGroup('Input:')
    .option('--transpose', 'the variables are in rows, and the samples in columns (default: for GCT and GEO)')
    .option('--no-transpose', 'the samples are in rows')
    .option('--samples <file>', 'a table with the response or covariates of each sample, joined by ID')
    .option('--id <name>', 'the column of sample IDs (default: it is found)')
    .option('--no-id', 'no column holds sample IDs')
    .addOption(
      new Option('--missing <policy>', 'what to do about missing values (default: error)').choices(MISSING_POLICIES),
    )
    .option('--sheet <name>', "a workbook's sheet (default: the first)")
    .addOption(new Option('--decimal <mark>', 'the decimal mark, where a file leaves doubt').choices(DECIMAL_MARKS))
    .optionsGroup('Options:');
}

/** How a file lies, and which of its columns are what. A command adds `--response`, `--covariates` and `--weights` itself. */
export function withDataFlags(command: Command): Command {
  return withLayoutFlags(command)
    .optionsGroup('Input:')
    .option('--case <label>', 'the class of the response to code as 1, against the rest')
    .option('--ignore <names>', 'columns to leave out, separated by commas', words)
    .option('--categorical <names>', 'columns whose numbers are categories, separated by commas', words)
    .optionsGroup('Options:');
}

const DATA_FLAGS = [
  ...['transpose', 'samples', 'id', 'missing', 'sheet', 'decimal'],
  ...['case', 'ignore', 'categorical', 'response', 'covariates', 'weights'],
];

/** Parts a command's flags into those for the loader and the rest. */
export function splitFlags<Flags extends DataFlags>(flags: Flags) {
  const part = (wanted: boolean) =>
    Object.fromEntries(Object.entries(flags).filter(([key]) => DATA_FLAGS.includes(key) === wanted));
  return [part(true), part(false)] as [Pick<Flags, keyof DataFlags & keyof Flags>, Omit<Flags, keyof DataFlags>];
}

/** Reads the files. What is left of the flags becomes the options for `toDataset` or `toPredictors`. */
export async function loadTables<Flags extends LayoutFlags>(file: string, { sheet, decimal, samples, ...rest }: Flags) {
  const table = await loadTable(file, { sheet, decimal });
  return {
    table,
    options: { ...rest, samples: samples === undefined ? undefined : await loadTable(samples, { decimal }) },
  };
}

export function loadDataset(file: string, flags: DataFlags & { response: string }): Promise<SupervisedDataset>;
export function loadDataset(file: string, flags: DataFlags): Promise<Dataset>;
export async function loadDataset(file: string, flags: DataFlags): Promise<Dataset> {
  const { table, options } = await loadTables(file, flags);
  return toDataset(table, { ...options, name: datasetName(file) });
}

/** The lines with which a command's text begins. */
export function echo({ x, response, notes }: Dataset): string {
  const size = `${x.n} samples, ${x.p} variable${x.p === 1 ? '' : 's'}${response === null ? '' : `, response ${response}`}`;
  return [size, ...notes].map(printable).join('\n');
}

/** A result with the same facts, for JSON, and with the data's warnings before its own. */
export function withEcho<Result extends { warnings: string[] }>(data: Dataset, result: Result) {
  const { x, response, classes, notes, warnings } = data;
  return { n: x.n, p: x.p, response, classes, notes, ...result, warnings: [...warnings, ...result.warnings] };
}
