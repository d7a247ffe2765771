import { Command } from 'commander';
import { type MirrorStudyOptions, mirrorStudy } from '../index.ts';
import { mirrorTables } from '../io/index.ts';
import { number, numbers, type OutputFlags, withEngineFlags } from './arguments.ts';
import { csvFiles, openOutput } from './files.ts';
import { formatTable, report, withProgress } from './terminal.ts';

async function run({ out, json, ...options }: OutputFlags & MirrorStudyOptions): Promise<void> {
  const write = await openOutput(out, []);
  const result = await withProgress((onProgress) => mirrorStudy({ ...options, onProgress }));
  await write(csvFiles(mirrorTables(result)));
  const rows = result.byGroupSize.map(({ groupSize, choices }) => [
    groupSize,
    Math.round(choices.predictionError.size),
    ...[choices.cp, choices.correctedCp].map(
      ({ size, lossRatio }) => `${size.toFixed(0)} (${lossRatio?.toFixed(2) ?? '∞'}×)`,
    ),
  ]);
  report(result, json, () =>
    [
      `${result.n} coefficients, ${result.runs} runs, seed ${result.seed}`,
      "The mean number of coefficients that each criterion keeps, and its error over the best size's.",
      '',
      formatTable([['group size', 'best', 'naive Cp', 'corrected Cp'], ...rows]),
    ].join('\n'),
  );
}

export const mirrorCommand = withEngineFlags(
  new Command('mirror')
    .description('simulate how selection misleads Cp, and how the mirror correction repairs it')
    .option('--runs <count>', 'simulated signals (default: 1000)', number)
    .option('--blocks <count>', 'blocks of coefficients (default: 250)', number)
    .option('--block-size <count>', 'coefficients in a block (default: 20)', number)
    .option(
      '--activities <values>',
      'for each kind of block, the chance of a nonzero (default: 0.95,0.8,0.5,0.05,0)',
      numbers,
    )
    .option('--shares <values>', 'how often each kind occurs (default: 0.02,0.02,0.01,0.2,0.75)', numbers)
    .option('--scale <value>', "the nonzero coefficients' Laplace scale (default: 5)", number)
    .option('--sigma <value>', "the noise's standard deviation (default: 1)", number)
    .option('--group-sizes <counts>', 'sizes of the groups to select (default: 20,5,2,1)', numbers)
    .option('--seed <number>', 'repeats an earlier study (default: a new one)', number),
).action(run);
