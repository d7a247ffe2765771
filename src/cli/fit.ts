import { Command, Option } from 'commander';
import { modelAt } from '../estimators/predict.ts';
import { CRITERIA, saveModel } from '../index.ts';
import { codingOf, type Dataset, formatCsv, groupsOf, parseGroups, type Rows } from '../io/index.ts';
import { twinNames } from '../io/result-tables.ts';
import { type CommonFlags, number, numbers, withCommonFlags, words } from './arguments.ts';
import { type DataFlags, echo, FILE_HELP, loadDataset, splitFlags, withDataFlags, withEcho } from './data.ts';
import { loadText, openOutput } from './files.ts';
import { chooseModel, type FitRequest } from './fit-choices.ts';
import { formatFindings, report, withProgress } from './terminal.ts';

type Request = Omit<FitRequest, 'weights' | 'groups'>;
type Flags = CommonFlags & DataFlags & Request & { response: string; groups?: string };

/**
 * Groups, or penalty factors, that leave the covariates unpenalised. A factor's indicators enter
 * together, unless the request is for something that the group lasso does not have.
 */
async function readPenalty(data: Dataset, { alpha = [1], intercept, standardize }: Request, groupFile?: string) {
  if (groupFile !== undefined) return { groups: parseGroups(await loadText(groupFile), data, groupFile) };
  const groups = groupsOf(data);
  const hasGroups = data.factors.some(({ columns }) => columns.length > 1 && groups[columns[0]] !== null);
  if (hasGroups && intercept && standardize && alpha.every((each) => each === 1)) return { groups };
  return data.covariates.length > 0 ? { penaltyFactors: groups.map((label) => Number(label !== null)) } : {};
}

async function run(file: string, flags: Flags): Promise<void> {
  const [dataFlags, { groups, out, json, ...request }] = splitFlags(flags);
  const data = await loadDataset(file, dataFlags);
  const { x, y, response } = data;
  const penalty = await readPenalty(data, request, groups);
  const write = await openOutput(out, [file, flags.samples, groups]);
  const { result, lambda, account, curve } = await withProgress((onProgress) =>
    chooseModel(x, y, { ...request, ...penalty, weights: data.weights ?? undefined, onProgress }),
  );

  const { indices } = modelAt(result, lambda).coefficients;
  const coding = codingOf(data, indices);
  const needsCoding = coding.factors.length > 0 || flags.missing === 'impute';
  const model = { ...saveModel(result, { lambda, response }), ...(needsCoding && { coding }) };
  const labels = 'groups' in penalty ? penalty.groups : undefined;
  const rows: Rows = [
    ['variable', 'coefficient', 'group', 'identical'],
    ['(intercept)', model.intercept, '', ''],
    ...model.variables.map(({ name, coefficient }, k) => [
      name,
      coefficient,
      labels?.[indices[k]] ?? '',
      twinNames(x, indices[k]),
    ]),
  ];
  await write({
    'model.json': `${JSON.stringify(model, null, 2)}\n`,
    'coefficients.csv': formatCsv(rows),
    'curve.csv': formatCsv(curve),
  });

  const inGroups = labels ? ` in ${new Set(indices.flatMap((j) => labels[j] ?? [])).size} groups` : '';
  report(withEcho(data, { model, ...result }), json, () =>
    [
      echo(data),
      `Kept ${indices.length}${inGroups}, on the ${result.backend.toUpperCase()}, ${account}`,
      '',
      formatFindings(rows),
    ].join('\n'),
  );
}

const command = withCommonFlags(
  new Command('fit')
    .description('fit and choose a sparse linear model')
    .argument('<file>', FILE_HELP)
    .requiredOption('--response <name>', 'the column to explain')
    .addOption(
      new Option(
        '--select <method>',
        'how to choose the model (default: mirror, or what the other flags imply)',
      ).choices([...CRITERIA, 'cv', 'none']),
    )
    .option('--covariates <names>', 'variables to keep in the model unpenalised, separated by commas', words)
    .option('--groups <file>', 'a CSV of variable and group; selects whole groups')
    .option('--sigma <value>', "for criteria: the noise's standard deviation (default: an estimate)", number)
    .option('--draws <count>', 'for mirror: bootstrap draws (default: 30)', number)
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
      new Option(
        '--rule <name>',
        'for cv: least error, or the sparsest within a standard error (default: 1se)',
      ).choices(['min', '1se']),
    )
    .option('--seed <number>', 'repeats an earlier run (default: a new one)', number),
);

export const fitCommand = withDataFlags(command).action(run);
