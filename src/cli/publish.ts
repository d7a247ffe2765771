/** Runs an analysis, and prints and writes its report. */
import type { Command } from 'commander';
import type { Progress } from '../index.ts';
import { printable } from '../plots/printable.ts';
import { type Report, reportFiles, withCommand } from '../reports/index.ts';
import { openOutput } from './files.ts';
import { reportText } from './terminal.ts';

type Work = (onProgress?: (progress: Progress) => void) => Promise<Report>;

/** The bar goes to standard error, if that is a terminal. */
async function withProgress(work: Work): Promise<Report> {
  if (!process.stderr.isTTY) return work();
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = '{bar} {percentage}%  {value} of {total} fits  {eta_formatted} left';
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, etaBuffer: 200 }, Presets.shades_classic);
  try {
    return await work(({ done, total }) => {
      // Each stage of a method has its own total.
      if (bar.isActive && bar.getTotal() === total) bar.update(done);
      else bar.start(total, done);
    });
  } finally {
    bar.stop();
  }
}

/** The flags that were typed, less those about the output. Commander's defaults are left to the library. */
export function analysisFlags<Flags>(command: Command): Flags {
  const { out: _out, json: _json, ...flags } = command.opts();
  return Object.fromEntries(
    Object.entries(flags).filter(([name]) => command.getOptionValueSource(name) === 'cli'),
  ) as Flags;
}

export async function publish(command: Command, work: Work): Promise<void> {
  const { out, json, samples, groups, model } = command.opts();
  const files = command.args;
  const write = out === undefined ? null : await openOutput(out, [...files, samples, groups, model]);
  const name = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  const report = withCommand(await withProgress(work), name, files, analysisFlags(command));
  if (write) {
    const { document } = (await import('linkedom')).parseHTML('<html></html>');
    await write(await reportFiles(report, { document }));
  }
  console.log(json ? JSON.stringify(report.result) : reportText(report));
  for (const warning of report.warnings) console.error(`warning: ${printable(warning)}`);
}
