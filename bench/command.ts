/** The command line, as whole processes that read a CSV file. */
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import type { Job } from './jobs.ts';
import type { Sample } from './shapes.ts';
import { measure, type Timing } from './timing.ts';

export const CLI = 'dist/node/cli.js';

export function writeCsv(file: string, { x, y, classes }: Sample): Promise<void> {
  const [n, p] = x.shape;
  const cells = (cell: (j: number) => string | number) => Array.from({ length: p }, (_, j) => cell(j)).join();
  function* lines() {
    yield `y,class,${cells((j) => `x${j}`)}\n`;
    for (let i = 0; i < n; i++)
      yield `${y[i]},${classes[i]},${cells((j) => Math.round(1e6 * x.data[j * n + i]) / 1e6)}\n`;
  }
  return writeFile(file, lines());
}

function timeNode(args: string[]): Promise<Timing> {
  return measure(async () => ({ digest: execFileSync(process.execPath, args, { stdio: 'pipe' }).length }));
}

export function timeCommand(file: string, [name, flags]: NonNullable<Job['command']>): Promise<Timing> {
  return timeNode([CLI, name, file, ...flags.split(' ')]);
}

/** Reading a file into a data set, and a pass of papaparse over it that keeps nothing. */
export async function timeReading(file: string): Promise<{ ours: Timing; bare: Timing }> {
  const script = (source: string) =>
    timeNode(['--input-type=module', '-e', `import fs from 'node:fs'; ${source}`, file]);
  return {
    ours: await script(
      `import { readTable } from 'lassoscreen/io'; await readTable(await fs.openAsBlob(process.argv[1]), 'x.csv');`,
    ),
    bare: await script(
      `import Papa from 'papaparse'; Papa.parse(fs.readFileSync(process.argv[1], 'utf8'), { step() {} });`,
    ),
  };
}
