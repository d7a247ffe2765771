import { mkdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../data/errors.ts';
import { formatCsv, parseTable, type Rows, type Table } from '../io/index.ts';
import { readText } from '../io/table.ts';

export async function loadText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((cause) => {
    throw new InputError(`${path} could not be read: ${cause.message}`, { cause });
  });
  return readText(new Blob([bytes]), path);
}

export async function loadTable(path: string): Promise<Table> {
  return parseTable(await loadText(path), path);
}

export function csvFiles(tables: Record<string, Rows>): Record<string, string> {
  return Object.fromEntries(Object.entries(tables).map(([name, rows]) => [name, formatCsv(rows)]));
}

export function datasetName(path: string): string {
  return basename(path).replace(/(\.(csv|tsv|txt))?(\.gz)?$/i, '');
}

/**
 * Makes the output folder before the work starts, so that a bad one costs nothing. Returns a
 * function that writes files into it: all or none, and never over one of the `inputs`.
 */
export async function openOutput(folder: string | undefined, inputs: string[]) {
  if (folder === undefined) return async () => {};
  await mkdir(folder, { recursive: true });
  const sources = await Promise.all(inputs.map((path) => realpath(path)));

  return async (files: Record<string, string>): Promise<void> => {
    const moves = Object.entries(files).map(([name, text]) => ({
      text,
      draft: join(folder, `.${name}.${process.pid}`),
      path: join(folder, name),
    }));
    for (const { path } of moves) {
      const existing = await realpath(path).catch(() => path);
      if (sources.includes(existing))
        throw new InputError(`${path} is an input and would be overwritten; choose another --out`);
    }
    try {
      for (const { draft, text } of moves) await writeFile(draft, text);
      for (const { draft, path } of moves) await rename(draft, path);
    } finally {
      await Promise.all(moves.map(({ draft }) => rm(draft, { force: true })));
    }
  };
}
