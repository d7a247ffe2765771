import { matrixOf } from '../data/design.ts';
import { listSome } from '../data/errors.ts';
import { modelAt } from '../estimators/predict.ts';
import { type Family, type Label, saveModel } from '../index.ts';
import { codingOf, type Dataset, groupsOf, type SupervisedDataset } from '../io/index.ts';
import { withStatedFamily } from './family.ts';
import { type ChoiceOptions, chooseModel, type Selection, settleSelection } from './fit-choices.ts';
import { count, dataReport, namesOf, type Report, twinNames } from './report.ts';
import { detailTable, tabulate } from './table.ts';

export interface FitRequest extends Omit<ChoiceOptions, 'weights' | 'penaltyFactors'> {
  /** How to choose the model. Default: `mirror`, or what the response and the other options imply. */
  select?: Selection;
  /** Whether the saved model can fill gaps in new samples. Default: only if it uses a column of text. */
  keepMeans?: boolean;
  /** Default: true. */
  figures?: boolean;
}

/**
 * Groups, or penalty factors, that leave the covariates unpenalised. A factor's indicators enter
 * together, unless the request is for something that the group lasso does not have.
 */
function penaltyOf(
  data: Dataset,
  family: Family,
  request: ChoiceOptions,
): Pick<ChoiceOptions, 'groups' | 'penaltyFactors'> {
  const { alpha = [1], intercept = true, standardize = true, penalty = 'lasso' } = request;
  if (request.groups) return { groups: request.groups };
  const groups = groupsOf(data);
  const hasGroups = data.factors.some(({ columns }) => columns.length > 1 && groups[columns[0]] !== null);
  const isPlain = family === 'gaussian' && penalty === 'lasso' && alpha.every((each) => each === 1);
  if (hasGroups && isPlain && intercept && standardize) return { groups };
  return data.covariates.length > 0 ? { penaltyFactors: groups.map((label) => Number(label !== null)) } : {};
}

export async function reportFit(dataset: SupervisedDataset, request: FitRequest = {}): Promise<Report> {
  const { select, family: wanted, keepMeans, figures = true, ...rest } = request;
  const data = withStatedFamily(dataset, wanted);
  const { x, y, response, family, classes } = data;
  const options = { ...rest, ...penaltyOf(data, family, rest), weights: data.weights ?? undefined };
  const choice = await chooseModel(x, y, settleSelection(select, family, options), family, options);
  const { result, lambda } = choice;

  const { indices, values } = modelAt(result, lambda).coefficients;
  const coding = codingOf(data, indices);
  const saved = saveModel(result, { lambda, response, classes: classes ?? undefined });
  const model = { ...saved, ...((keepMeans || coding.factors.length > 0) && { coding }) };
  const groupOf = (j: number): Label | null => options.groups?.[j] ?? null;
  const isGrouped = indices.some((j, k) => ![null, model.variables[k].name].includes(groupOf(j) as string | null));
  const table = tabulate(indices, {
    variable: ['variable', (_, k) => model.variables[k].name],
    coefficient: ['coefficient', (_, k) => values[k]],
    group: ['group', (j) => (isGrouped ? (groupOf(j) ?? '') : '')],
    identical: ['identical to', (j) => twinNames(x, j)],
  });
  table.rows.unshift(['(intercept)', model.intercept, '', '']);

  const { scales } = matrixOf(x);
  const strongest = indices
    .map((j, k) => ({ j, size: Math.abs(values[k]) * scales[j] }))
    .filter(({ j }) => !data.covariates.includes(j))
    .sort((a, b) => b.size - a.size)
    .slice(0, 5)
    .map(({ j }) => j);
  const inGroups = isGrouped ? ` in ${count(new Set(indices.flatMap((j) => groupOf(j) ?? [])).size, 'group')}` : '';
  const leaders = strongest.length > 0 ? `, led by ${listSome(namesOf(x, strongest))}` : '';
  const unit = family === 'binomial' ? `the log-odds of ${classes?.[1]}` : response;
  return dataReport(
    data,
    { model, ...result },
    {
      title: `A model of ${response}`,
      conclusion: [
        indices.length > 0
          ? `The model keeps ${count(indices.length, 'variable')}${inGroups}${leaders}.`
          : 'The model keeps no variable, and predicts the same for every sample.',
        choice.account,
      ],
      tables: [
        {
          name: 'coefficients',
          title: 'Coefficients',
          note: `The change in ${unit} for one unit of each variable.`,
          ...table,
        },
        detailTable('curve', 'The models that were compared', choice.curve),
      ],
      figures: figures ? await choice.figures() : [],
      attachments: { 'model.json': `${JSON.stringify(model, null, 2)}\n` },
    },
  );
}
