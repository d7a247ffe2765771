import { Command } from 'commander';
import { type DiagnosisRequest, reportDiagnosis } from '../reports/index.ts';
import { choice, number, withCommonFlags, words } from './arguments.ts';
import { type DataFlags, FILE_HELP, loadDataset, splitFlags, withDataFlags } from './data.ts';
import { analysisFlags, publish } from './publish.ts';

async function run(this: Command, file: string): Promise<void> {
  const [dataFlags, request] = splitFlags(analysisFlags<DataFlags & DiagnosisRequest>(this));
  const data = await loadDataset(file, dataFlags);
  await publish(this, (onProgress) => reportDiagnosis(data, { ...request, onProgress }));
}

const command = new Command('diagnose')
  .description('say whether the design lets the lasso find a set of variables, and what would overturn them')
  .argument('<file>', FILE_HELP)
  .option('--response <name>', 'the column to explain')
  .option(
    '--variables <names>',
    'the variables taken as active, separated by commas (default: those chosen for the response)',
    words,
  )
  .addOption(choice('--family <name>', 'says that a response of a few whole numbers is a quantity', ['gaussian']))
  .option('--sigma <value>', "the noise's standard deviation (default: an estimate, or 1 without a response)", number)
  .option('--near-duplicate <value>', 'the correlation from which columns are near duplicates (default: 0.99)', number)
  .option('--all-pairs', 'look for them among all pairs (default: if that is quick)')
  .option('--no-all-pairs', 'look for them only beside the active variables')
  .option('--no-standardize', 'judge covariances instead of correlations')
  .option('--omitted <count>', 'how many omitted variables act together against a finding (default: 1)', number)
  .option('--significance <level>', 'the familywise level that findings are judged at (default: 0.05)', number);

export const diagnoseCommand = withDataFlags(withCommonFlags(command)).action(run);
