import { Command } from 'commander';
import { type Design, type ScreeningStudyOptions, type ScreeningStudyResult, screeningStudy } from '../index.ts';
import { splitTable, studyTables } from '../io/index.ts';
import { averageScores } from '../studies/screening.ts';
import { type CommonFlags, number, numbers, withCommonFlags, words } from './arguments.ts';
import { csvFiles, datasetName, loadTable, openOutput } from './files.ts';
import { mirrorCommand } from './study-mirror.ts';
import { formatTable, printable, report, withProgress } from './terminal.ts';

type Flags = CommonFlags & Omit<ScreeningStudyOptions, 'settings'> & { response?: string };

async function run(files: string[], { response, ignore = [], out, json, ...options }: Flags): Promise<void> {
  const designs: Design[] = [];
  const echoes: string[] = [];
  for (const file of files) {
    const table = await loadTable(file);
    const left = response ?? (table.names.includes('y') ? 'y' : undefined);
    const { x } = splitTable(table, {
      ignore: left === undefined ? ignore : [...ignore, left],
      name: datasetName(file),
    });
    designs.push(x);
    echoes.push(printable(`${x.name}: ${x.n} samples, ${x.p} variables${left ? `, response ${left} left out` : ''}`));
  }
  const write = await openOutput(out, files);
  const result = await withProgress((onProgress) => screeningStudy(designs, { ...options, onProgress }));
  if (out !== undefined) await write(csvFiles(studyTables(result)));
  report(result, json, () => [...echoes, '', summarise(result)].join('\n'));
}

function summarise({ scenarios, bySetting, runs, seed, backend }: ScreeningStudyResult): string {
  const overall = averageScores(scenarios);
  const limits = overall[0].performance.map(({ limit }) => limit);
  const settings = bySetting.map(({ p, snr, s0, corr, methods }) => {
    const best = limits.map((_, k) => {
      const { method, performance } = methods.reduce((a, b) =>
        b.performance[k].performance > a.performance[k].performance ? b : a,
      );
      return `${method.padEnd(5)} ${performance[k].performance.toFixed(1)}`;
    });
    return [p, snr, s0, corr, ...best];
  });
  const methods = overall.map(({ method, performance }) => [
    method,
    ...performance.flatMap(({ performance, standardError, containment }) => [
      performance.toFixed(1) + (standardError === null ? '' : ` ± ${standardError.toFixed(1)}`),
      `${(100 * containment).toFixed(0)}%`,
    ]),
  ]);
  return [
    `${scenarios.length} scenarios of ${runs} runs, seed ${seed}, on the ${backend.toUpperCase()}`,
    "Performance is the area under the ROC curve, in percent of a perfect method's.",
    '',
    formatTable([['method', ...limits.flatMap((limit) => [`keeping ${limit}n`, 'all actives kept'])], ...methods]),
    '',
    formatTable([['p', 'snr', 's0', 'corr', ...limits.map((limit) => `best at ${limit}n`)], ...settings]),
  ].join('\n');
}

export const studyCommand = withCommonFlags(
  new Command('study')
    .description('compare the screening methods on your matrices, with simulated responses')
    .argument('<files...>', 'CSV or CSV.gz, with a header row and one row for each sample')
    .option('--response <name>', 'a response column to leave out (default: y, if there is one)')
    .option('--methods <names>', 'the methods to compare (default: lasso,lenet,henet,mer,sis)', words)
    .option('--runs <count>', 'simulated data sets in each scenario (default: 200)', number)
    .option('--p <counts>', 'columns drawn for each run (default: 250,1000)', numbers)
    .option('--snr <ratios>', 'signal-to-noise ratios (default: 2,8)', numbers)
    .option('--s0 <counts>', 'active variables (default: 5,20)', numbers)
    .option('--corr <kinds>', 'correlation among the actives (default: norm,high)', words)
    .option('--limits <shares>', 'model sizes to judge at, as shares of n (default: 0.5,0.9)', numbers)
    .option('--seed <number>', 'repeats an earlier study (default: a new one)', number),
)
  .enablePositionalOptions()
  .addCommand(mirrorCommand)
  .action(run);
