import { Command } from 'commander';
import { CRITERIA, MEASURES, PENALTIES } from '../index.ts';
import { parseGroups } from '../io/index.ts';
import { type FitRequest, reportFit } from '../reports/index.ts';
import { choice, number, numbers, withCommonFlags } from './arguments.ts';
import { loadDataset, type ResponseFlags, splitFlags, withDataFlags, withResponseFlags } from './data.ts';
import { loadText } from './files.ts';
import { analysisFlags, publish } from './publish.ts';

type Flags = ResponseFlags & Omit<FitRequest, 'groups'> & { groups?: string };

async function run(this: Command, file: string): Promise<void> {
  const [dataFlags, { groups: groupFile, ...request }] = splitFlags(analysisFlags<Flags>(this));
  const data = await loadDataset(file, dataFlags);
  const groups = groupFile === undefined ? undefined : parseGroups(await loadText(groupFile), data, groupFile);
  const extras = { groups, keepMeans: dataFlags.missing === 'impute', figures: this.opts().out !== undefined };
  await publish(this, (onProgress) => reportFit(data, { ...request, ...extras, onProgress }));
}

const command = withResponseFlags(new Command('fit'))
  .description('fit and choose a sparse linear or logistic model')
  .addOption(
    choice(
      '--select <method>',
      'how to choose the model (default: mirror, or what the response and the other flags imply)',
      [...CRITERIA, 'cv', 'none'],
    ),
  )
  .option('--groups <file>', 'a CSV of variable and group; selects whole groups')
  .option('--sigma <value>', "for criteria: the noise's standard deviation (default: an estimate)", number)
  .option('--draws <count>', 'for mirror: bootstrap draws (default: 30)', number)
  .addOption(choice('--penalty <name>', 'the penalty (default: lasso)', PENALTIES))
  .option(
    '--gamma <value>',
    'for scad and mcp: coefficients beyond γ·λ are not shrunk (default: 3.7 and 3; four times that for two classes)',
    number,
  )
  .option(
    '--alpha <values>',
    'elastic-net mix, from 0 (ridge) to 1 (lasso, the default); cv chooses among several',
    numbers,
  )
  .option('--lambda <values>', "one λ to fit at, or a grid for cv, on glmnet's scale", numbers)
  .option('--weights <name>', 'a column of sample weights')
  .option('--refit', 'report least squares on the chosen variables')
  .option('--no-intercept', 'fit no intercept')
  .option('--no-standardize', "penalise coefficients on the data's own scale")
  .option('--folds <count>', 'for cv: the number of folds (default: 10)', number)
  .option('--repeats <count>', 'for cv: how often to draw the folds (default: 1)', number)
  .addOption(
    choice('--measure <name>', 'for cv: the loss; class and auc need two classes (default: deviance)', MEASURES),
  )
  .addOption(
    choice('--rule <name>', 'for cv: least error, or the sparsest within a standard error (default: 1se)', [
      'min',
      '1se',
    ]),
  );

export const fitCommand = withDataFlags(withCommonFlags(command)).action(run);
