import { Command } from 'commander';
import { SELECTORS } from '../index.ts';
import { AGGREGATIONS } from '../inference/aggregate.ts';
import { ASSUMPTIONS } from '../inference/stability-bounds.ts';
import { INFERENCE_METHODS, type InferenceRequest, reportInference } from '../reports/index.ts';
import { choice, number, withCommonFlags } from './arguments.ts';
import { loadDataset, type ResponseFlags, splitFlags, withDataFlags, withResponseFlags } from './data.ts';
import { analysisFlags, publish } from './publish.ts';

async function run(this: Command, file: string): Promise<void> {
  const [dataFlags, request] = splitFlags(analysisFlags<ResponseFlags & InferenceRequest>(this));
  const data = await loadDataset(file, dataFlags);
  await publish(this, (onProgress) => reportInference(data, { ...request, onProgress }));
}

const command = withCommonFlags(
  withResponseFlags(new Command('infer'))
    .description('find the variables that are significant, with p-values and intervals')
    .addOption(choice('--method <name>', 'the method (default: split)', Object.keys(INFERENCE_METHODS))),
)
  .optionsGroup('For split, debiased and ridge:')
  .option(
    '--significance <level>',
    'the familywise error, and the false discovery rate, to control (default: 0.05)',
    number,
  )
  .option('--lambda <value>', 'a fixed λ for the lasso; with split it needs --selector lasso', number)
  .option('--no-stand-ins', 'look for no stand-ins beyond identical columns')
  .optionsGroup('For split:')
  .option('--splits <count>', 'random splits (default: 100)', number)
  .option('--fraction <share>', 'the share of the samples to select on (default: 0.5)', number)
  .addOption(choice('--selector <name>', 'what selects (default: cv, the cross-validated lasso)', SELECTORS))
  .option('--keep <count>', 'how many a screening method keeps (default: a quarter of the test samples)', number)
  .addOption(choice('--aggregation <name>', "how the splits' p-values combine (default: quantile)", AGGREGATIONS))
  .optionsGroup('For stability, where any two of q, cutoff and expected-false give the third:')
  .option('--q <count>', 'the most variables that a subsample selects (default: 20, or what the samples allow)', number)
  .option('--cutoff <share>', 'the share of the subsamples that must select a variable', number)
  .option('--expected-false <count>', 'the bound on the expected number of false selections (default: 1)', number)
  .option('--pairs <count>', 'complementary pairs of subsamples (default: 50)', number)
  .addOption(choice('--assumption <name>', 'what the bound assumes (default: unimodal)', ASSUMPTIONS))
  .optionsGroup('For debiased and ridge:')
  .option('--sigma <value>', "the noise's standard deviation (default: an estimate)", number)
  .option('--robust', 'use standard errors that allow for unequal variances')
  .option(
    '--nodewise-lambda <value>',
    'for debiased: the λ of the nodewise regressions (default: cross-validated)',
    number,
  )
  .option('--tuning-columns <count>', 'for debiased: the columns that this λ is tuned on (default: 100)', number);

export const inferCommand = withDataFlags(command).action(run);
