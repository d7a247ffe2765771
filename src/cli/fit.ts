import { Command, Option } from 'commander';
import { describe, OptionError } from '../data/errors.ts';
import { modelAt } from '../estimators/predict.ts';
import { CRITERIA, type Design, saveModel } from '../index.ts';
import { formatCsv, parseGroups, type Rows, splitTable } from '../io/index.ts';
import { twinNames } from '../io/result-tables.ts';
import { namedColumn } from '../io/table.ts';
import { type CommonFlags, number, numbers, withCommonFlags, words } from './arguments.ts';
import { loadTable, loadText, openOutput } from './files.ts';
import { chooseModel, type FitRequest } from './fit-choices.ts';
import { formatFindings, printable, report, withProgress } from './terminal.ts';

type Flags = CommonFlags &
  Omit<FitRequest, 'weights' | 'groups'> & {
    response: string;
    weights?: string;
    groups?: string;
    covariates?: string[];
  };

/** Groups, or penalty factors, that leave the covariates unpenalised. */
async function readPenalty(x: Design, covariates: string[] = [], groupFile?: string) {
  const names = x.names as string[];
  const absent = covariates.find((name) => !names.includes(name));
  if (absent !== undefined) throw new OptionError(`--covariates names ${describe(absent)}, which is not a variable`);
  const free = names.map((name) => covariates.includes(name));
  if (groupFile === undefined) return covariates.length > 0 ? { penaltyFactors: free.map((isFree) => +!isFree) } : {};
  return {
    groups: parseGroups(await loadText(groupFile), names, groupFile).map((label, j) => (free[j] ? null : label)),
  };
}

async function run(file: string, { response, ignore = [], weights, covariates, groups, out, json, ...request }: Flags) {
  const table = await loadTable(file);
  const { x, y } = splitTable(table, { response, ignore: weights === undefined ? ignore : [...ignore, weights] });
  const penalty = await readPenalty(x, covariates, groups);
  const sampleWeights = weights === undefined ? undefined : namedColumn(table, weights);
  const write = await openOutput(out, groups === undefined ? [file] : [file, groups]);
  const { result, lambda, account, curve } = await withProgress((onProgress) =>
    chooseModel(x, y, { ...request, ...penalty, weights: sampleWeights, onProgress }),
  );

  const model = saveModel(result, { lambda, response });
  const { indices } = modelAt(result, lambda).coefficients;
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
  report({ n: x.n, response, model, ...result }, json, () =>
    [
      `${x.n} samples, ${x.p} variables, response ${printable(response)}`,
      `Kept ${indices.length}${inGroups}, on the ${result.backend.toUpperCase()}, ${account}`,
      '',
      formatFindings(rows),
    ].join('\n'),
  );
}

export const fitCommand = withCommonFlags(
  new Command('fit')
    .description('fit and choose a sparse linear model')
    .argument('<file>', 'CSV or CSV.gz, with a header row and one row for each sample')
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
).action(run);
