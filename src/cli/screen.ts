import { Command } from 'commander';
import { SCREENING_METHODS } from '../index.ts';
import { reportScreening, type ScreenRequest } from '../reports/index.ts';
import { choice, number, withCommonFlags } from './arguments.ts';
import { loadDataset, type ResponseFlags, splitFlags, withDataFlags, withResponseFlags } from './data.ts';
import { analysisFlags, publish } from './publish.ts';

async function run(this: Command, file: string): Promise<void> {
  const [dataFlags, request] = splitFlags(analysisFlags<ResponseFlags & ScreenRequest>(this));
  const data = await loadDataset(file, dataFlags);
  await publish(this, (onProgress) => reportScreening(data, { ...request, onProgress }));
}

const command = withResponseFlags(new Command('screen'))
  .description('pick a few variables that should include all those that matter')
  .addOption(choice('--method <name>', 'the screening method (default: lasso)', SCREENING_METHODS))
  .option('--keep <count>', 'how many variables to keep (default: half the samples)', number);

export const screenCommand = withDataFlags(withCommonFlags(command)).action(run);
