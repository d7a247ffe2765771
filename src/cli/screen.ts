import { Command, Option } from 'commander';
import { SCREENING_METHODS, type ScreenOptions, screen } from '../index.ts';
import { formatCsv, screenTable } from '../io/index.ts';
import { variableName } from '../io/result-tables.ts';
import { type CommonFlags, number, withCommonFlags } from './arguments.ts';
import { type DataFlags, echo, FILE_HELP, loadDataset, splitFlags, withDataFlags, withEcho } from './data.ts';
import { openOutput } from './files.ts';
import { formatFindings, report, withProgress } from './terminal.ts';

type Flags = CommonFlags & DataFlags & Pick<ScreenOptions, 'method' | 'keep'> & { response: string };

async function run(file: string, flags: Flags): Promise<void> {
  const [dataFlags, { out, json, ...options }] = splitFlags(flags);
  const data = await loadDataset(file, dataFlags);
  const { x, y } = data;
  const write = await openOutput(out, [file, flags.samples]);
  const result = await withProgress((onProgress) => screen(x, y, { ...options, onProgress }));
  const rows = screenTable(x, result);
  await write({ 'screen.csv': formatCsv(rows) });

  const names = result.ranking.map((column) => variableName(x, column));
  report(withEcho(data, { names, ...result }), json, () =>
    [
      echo(data),
      `${result.method} kept ${result.ranking.length}, on the ${result.backend.toUpperCase()}`,
      '',
      formatFindings(rows),
    ].join('\n'),
  );
}

const command = withCommonFlags(
  new Command('screen')
    .description('pick a few variables that should include all those that matter')
    .argument('<file>', FILE_HELP)
    .requiredOption('--response <name>', 'the column to explain')
    .addOption(new Option('--method <name>', 'the screening method').choices(SCREENING_METHODS).default('lasso'))
    .option('--keep <count>', 'how many variables to keep (default: half the samples)', number),
);

export const screenCommand = withDataFlags(command).action(run);
