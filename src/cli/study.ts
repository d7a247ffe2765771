import { Command } from 'commander';
import { type ScreeningStudyOptions, type ScreeningStudyResult, screeningStudy } from '../index.ts';
import { type Dataset, studyTables, toDataset } from '../io/index.ts';
import { averageScores } from '../studies/screening.ts';
import { type CommonFlags, number, numbers, withCommonFlags, words } from './arguments.ts';
import { type DataFlags, FILE_HELP, loadTables, splitFlags, withDataFlags } from './data.ts';
import { csvFiles, datasetName, openOutput } from './files.ts';
import { mirrorCommand } from './study-mirror.ts';
import { formatTable, printable, report, withProgress } from './terminal.ts';

type Flags = CommonFlags & DataFlags & Omit<ScreeningStudyOptions, 'settings'>;

/** Responses are simulated, so a file's own is only left out. */
async function loadDesign(file: string, { response, case: _, ignore = [], ...flags }: DataFlags): Promise<Dataset> {
  const { table, options } = await loadTables(file, flags);
  const variables = (flags.transpose ?? table.transposed) ? table.rowNames : table.columnNames;
  const left = response ?? (variables?.includes('y') ? 'y' : null);
  const data = await toDataset(table, {
    ...options,
    ignore: left === null ? ignore : [...ignore, left],
    name: datasetName(file),
  });
  return { ...data, response: left };
}

async function run(files: string[], flags: Flags): Promise<void> {
  const [dataFlags, { out, json, ...options }] = splitFlags(flags);
  const datasets: Dataset[] = [];
  for (const file of files) datasets.push(await loadDesign(file, dataFlags));
  const write = await openOutput(out, [...files, flags.samples]);
  const designs = datasets.map(({ x }) => x);
  const result = await withProgress((onProgress) => screeningStudy(designs, { ...options, onProgress }));
  if (out !== undefined) await write(csvFiles(studyTables(result)));

  const notes = datasets.flatMap(({ x, response, notes }) => [
    `${x.name}: ${x.n} samples, ${x.p} variables${response === null ? '' : `, response ${response} left out`}`,
    ...notes,
  ]);
  const warnings = [...datasets.flatMap((each) => each.warnings), ...result.warnings];
  report({ notes, ...result, warnings }, json, () => [...notes.map(printable), '', summarise(result)].join('\n'));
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

const command = withCommonFlags(
  new Command('study')
    .description('compare the screening methods on your matrices, with simulated responses')
    .argument('<files...>', FILE_HELP)
    .option('--response <name>', 'a response column to leave out (default: y, if there is one)')
    .option('--methods <names>', 'the methods to compare (default: lasso,lenet,henet,mer,sis)', words)
    .option('--runs <count>', 'simulated data sets in each scenario (default: 200)', number)
    .option('--p <counts>', 'columns drawn for each run (default: 250,1000)', numbers)
    .option('--snr <ratios>', 'signal-to-noise ratios (default: 2,8)', numbers)
    .option('--s0 <counts>', 'active variables (default: 5,20)', numbers)
    .option('--corr <kinds>', 'correlation among the actives (default: norm,high)', words)
    .option('--limits <shares>', 'model sizes to judge at, as shares of n (default: 0.5,0.9)', numbers)
    .option('--seed <number>', 'repeats an earlier study (default: a new one)', number),
);

export const studyCommand = withDataFlags(command).enablePositionalOptions().addCommand(mirrorCommand).action(run);
