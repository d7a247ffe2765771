/** The flags and the loader of every command that reads data. */
import type { Command } from 'commander';
import { FAMILIES } from '../index.ts';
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
import { toStudyDataset } from '../reports/index.ts';
import { choice, words } from './arguments.ts';
import { loadTable, nameOfDataset } from './files.ts';

export type LayoutFlags = ReadOptions & Omit<LayoutOptions, 'samples'> & { samples?: string };
export type DataFlags = LayoutFlags & Omit<DatasetOptions, keyof LayoutOptions | 'name'>;
export type ResponseFlags = DataFlags & { response: string };

export const LEFT_OUT_HELP = 'a response column to leave out (default: y, if there is one)';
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
    .addOption(choice('--missing <policy>', 'what to do about missing values (default: error)', MISSING_POLICIES))
    .option('--sheet <name>', "a workbook's sheet (default: the first)")
    .addOption(choice('--decimal <mark>', 'the decimal mark, where a file leaves doubt', DECIMAL_MARKS))
    .optionsGroup('Options:');
}

/** How a file lies, and which of its columns are what. */
export function withDataFlags(command: Command): Command {
  return withLayoutFlags(command)
    .optionsGroup('Input:')
    .option('--case <label>', 'the class of the response to code as 1, against the rest')
    .option('--ignore <names>', 'columns to leave out, separated by commas', words)
    .option('--categorical <names>', 'columns whose numbers are categories, separated by commas', words)
    .optionsGroup('Options:');
}

/** For the commands that explain one column of one file by the others. */
export function withResponseFlags(command: Command): Command {
  return command
    .argument('<file>', FILE_HELP)
    .requiredOption('--response <name>', 'the column to explain')
    .option('--covariates <names>', 'variables that are in every model, separated by commas', words)
    .addOption(
      choice(
        '--family <name>',
        'binomial is logistic regression (default: binomial for a response with two values)',
        FAMILIES,
      ),
    );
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

export function loadDataset(file: string, flags: ResponseFlags): Promise<SupervisedDataset>;
export function loadDataset(file: string, flags: DataFlags): Promise<Dataset>;
export async function loadDataset(file: string, flags: DataFlags): Promise<Dataset> {
  const { table, options } = await loadTables(file, flags);
  return toDataset(table, { ...options, name: nameOfDataset(file) });
}

export async function loadStudyDataset(file: string, flags: DataFlags): Promise<Dataset> {
  const { table, options } = await loadTables(file, flags);
  return toStudyDataset(table, { ...options, name: nameOfDataset(file) });
}
