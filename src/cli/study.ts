import { Command } from 'commander';
import { PAPER_METHODS, SCREENING_METHODS } from '../index.ts';
import type { Dataset } from '../io/index.ts';
import { reportStudy, type StudyRequest } from '../reports/index.ts';
import { number, numbers, withCommonFlags, words } from './arguments.ts';
import { type DataFlags, FILE_HELP, LEFT_OUT_HELP, loadStudyDataset, splitFlags, withDataFlags } from './data.ts';
import { analysisFlags, publish } from './publish.ts';
import { mirrorCommand } from './study-mirror.ts';
import { zonalCommand } from './study-zonal.ts';

async function run(this: Command, files: string[]): Promise<void> {
  const [dataFlags, request] = splitFlags(analysisFlags<DataFlags & StudyRequest>(this));
  const datasets: Dataset[] = [];
  for (const file of files) datasets.push(await loadStudyDataset(file, dataFlags));
  await publish(this, (onProgress) => reportStudy(datasets, { ...request, onProgress }));
}

const command = new Command('study')
  .description('compare the screening methods on your matrices, with simulated responses')
  .argument('<files...>', FILE_HELP)
  .option('--response <name>', LEFT_OUT_HELP)
  .option('--methods <names>', `any of ${SCREENING_METHODS.join(', ')} (default: ${PAPER_METHODS})`, words)
  .option('--runs <count>', 'simulated data sets in each scenario (default: 200)', number)
  .option('--p <counts>', 'columns drawn for each run (default: 250,1000)', numbers)
  .option('--snr <ratios>', 'signal-to-noise ratios (default: 2,8)', numbers)
  .option('--s0 <counts>', 'active variables (default: 5,20)', numbers)
  .option('--corr <kinds>', 'correlation among the actives (default: norm,high)', words)
  .option('--limits <shares>', 'model sizes to judge at, as shares of n (default: 0.5,0.9)', numbers);

export const studyCommand = withDataFlags(withCommonFlags(command))
  .enablePositionalOptions()
  .addCommand(mirrorCommand)
  .addCommand(zonalCommand)
  .action(run);
