import { Command } from 'commander';
import { OptionError } from '../data/errors.ts';
import { SELECTORS, type ZonalStudyOptions } from '../index.ts';
import { flagOf } from '../reports/command.ts';
import { reportZonalStudy } from '../reports/index.ts';
import { choice, number, numbers, withCommonFlags } from './arguments.ts';
import { type DataFlags, FILE_HELP, LEFT_OUT_HELP, loadStudyDataset, splitFlags, withDataFlags } from './data.ts';
import { analysisFlags, publish } from './publish.ts';

async function run(this: Command, file?: string): Promise<void> {
  const [dataFlags, options] = splitFlags(analysisFlags<DataFlags & ZonalStudyOptions>(this));
  const [first] = Object.entries(dataFlags);
  if (file === undefined && first) throw new OptionError(`${flagOf(...first)} needs a file`);
  const data = file === undefined ? null : await loadStudyDataset(file, dataFlags);
  await publish(this, (onProgress) => reportZonalStudy(data, { ...options, onProgress }));
}

const command = new Command('zonal')
  .description('simulate how effects that screening misses can mislead sample splitting')
  .argument('[file]', `your own design (default: simulated ones): ${FILE_HELP}`)
  .option('--response <name>', LEFT_OUT_HELP)
  .option('--sizes <values>', 'sizes of the small coefficients (default: 0,0.02,0.2,0.3,0.5,1,2)', numbers)
  .option('--runs <count>', 'simulated data sets at each size (default: 400)', number)
  .option('--splits <count>', 'splits of each (default: 50)', number)
  .addOption(choice('--selector <name>', 'what selects (default: lasso, at a fixed λ)', SELECTORS))
  .option('--keep <count>', 'how many variables the selector keeps', number)
  .option('--lambda <value>', "the lasso selector's λ", number)
  .option('--significance <level>', 'the familywise error to control (default: 0.05)', number)
  .option('--large-count <count>', 'large coefficients (default: 3)', number)
  .option('--large-size <value>', 'their size (default: 2)', number)
  .option('--small-count <count>', 'small coefficients (default: 4)', number)
  .option('--n <count>', 'samples in a simulated design (default: 200)', number)
  .option('--p <count>', 'its variables (default: 300)', number)
  .option(
    '--correlation <value>',
    "its inactive proxy's correlation with the small variables' sum (default: 0.7)",
    number,
  );

export const zonalCommand = withDataFlags(withCommonFlags(command)).action(run);
