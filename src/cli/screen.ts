import { Command, Option } from 'commander';
import { SCREENING_METHODS, type ScreenOptions, screen } from '../index.ts';
import { formatCsv, screenTable, splitTable } from '../io/index.ts';
import { variableName } from '../io/result-tables.ts';
import { type CommonFlags, number, withCommonFlags } from './arguments.ts';
import { loadTable, openOutput } from './files.ts';
import { formatFindings, printable, report, withProgress } from './terminal.ts';

type Flags = CommonFlags & Pick<ScreenOptions, 'method' | 'keep'> & { response: string };

async function run(file: string, { response, ignore, out, json, ...options }: Flags): Promise<void> {
  const { x, y } = splitTable(await loadTable(file), { response, ignore });
  const write = await openOutput(out, [file]);
  const result = await withProgress((onProgress) => screen(x, y, { ...options, onProgress }));
  const rows = screenTable(x, result);
  await write({ 'screen.csv': formatCsv(rows) });

  const named = { n: x.n, p: x.p, response, names: result.ranking.map((column) => variableName(x, column)), ...result };
  report(named, json, () =>
    [
      `${x.n} samples, ${x.p} variables, response ${printable(response)}`,
      `${result.method} kept ${result.ranking.length}, on the ${result.backend.toUpperCase()}`,
      '',
      formatFindings(rows),
    ].join('\n'),
  );
}

export const screenCommand = withCommonFlags(
  new Command('screen')
    .description('pick a few variables that should include all those that matter')
    .argument('<file>', 'CSV or CSV.gz, with a header row and one row for each sample')
    .requiredOption('--response <name>', 'the column to explain')
    .addOption(new Option('--method <name>', 'the screening method').choices(SCREENING_METHODS).default('lasso'))
    .option('--keep <count>', 'how many variables to keep (default: half the samples)', number),
).action(run);
