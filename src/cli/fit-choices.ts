/** The ways in which `fit` arrives at one model. */
import { OptionError } from '../data/errors.ts';
import { modelAt } from '../estimators/predict.ts';
import {
  type CommonResult,
  type Criterion,
  type CrossValidationOptions,
  crossValidate,
  type Design,
  elasticNet,
  type Fitted,
  type GroupLassoOptions,
  groupLasso,
  type SelectionOptions,
  selectModel,
} from '../index.ts';
import { columnsToRows, type Rows } from '../io/result-tables.ts';
import { fourDigits } from './terminal.ts';

/** Library options, and the flags that only the command has. */
export type FitRequest = Omit<CrossValidationOptions, 'alpha' | 'lambdas'> &
  Pick<SelectionOptions, 'sigma' | 'draws'> & {
    select?: Criterion | 'cv' | 'none';
    alpha?: number[];
    lambda?: number[];
    rule?: 'min' | '1se';
  };

export interface Choice {
  result: Fitted & CommonResult;
  /** Which of the result's fits was chosen, if it has several. */
  lambda?: number;
  /** How, in words. */
  account: string;
  curve: Rows;
}

const ONLY_FOR_CV = ['folds', 'repeats', 'rule'] as const;
const ONLY_FOR_CRITERIA = ['sigma', 'draws'] as const;
const NOT_FOR_CRITERIA = ['alpha', 'lambda', 'weights', 'refit', ...ONLY_FOR_CV] as const;

const CRITERION_NAMES: Record<Criterion, string> = {
  mirror: 'mirror-corrected Cp',
  cp: "Mallows's Cp",
  aic: 'AIC',
  bic: 'BIC',
  ebic: 'extended BIC',
};

/** Without `--select`, the other flags say what is wanted. */
export function chooseModel(x: Design, y: number[], { select, ...request }: FitRequest): Promise<Choice> {
  const given = (flags: readonly (keyof typeof request)[]) => flags.find((flag) => request[flag] !== undefined);
  const method = select ?? (request.lambda?.length === 1 ? 'none' : given(NOT_FOR_CRITERIA) ? 'cv' : 'mirror');
  const unusable = { none: [...ONLY_FOR_CV, ...ONLY_FOR_CRITERIA, 'seed' as const], cv: ONLY_FOR_CRITERIA };
  const misplaced = given(method === 'none' || method === 'cv' ? unusable[method] : NOT_FOR_CRITERIA);
  if (misplaced) throw new OptionError(`--${misplaced} cannot be used with --select ${method}`);
  const defined = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
  if (method === 'none') return atGivenLambda(x, y, defined);
  return method === 'cv' ? byCrossValidation(x, y, defined) : byCriterion(x, y, { ...defined, criterion: method });
}

async function atGivenLambda(x: Design, y: number[], { alpha = [1], lambda, ...options }: FitRequest): Promise<Choice> {
  if (lambda?.length !== 1 || alpha.length !== 1)
    throw new OptionError('--select none needs one value of --lambda, and at most one of --alpha');
  if (options.groups && alpha[0] !== 1) throw new OptionError('With groups, alpha must be 1');
  const result = options.groups
    ? await groupLasso(x, y, { ...options, lambdas: lambda } as GroupLassoOptions)
    : await elasticNet(x, y, { ...options, lambdas: lambda, alpha: alpha[0] });
  const curve = columnsToRows({
    lambda,
    size: [modelAt(result).coefficients.indices.length],
    deviance_ratio: result.devianceRatios,
  });
  return { result, account: `at λ = ${lambda[0]}, α = ${alpha[0]}`, curve };
}

async function byCrossValidation(
  x: Design,
  y: number[],
  { lambda, rule = '1se', ...options }: FitRequest,
): Promise<Choice> {
  const result = await crossValidate(x, y, { ...options, lambdas: lambda });
  const index = rule === 'min' ? result.indexMin : result.index1se;
  const [chosen, loss, error] = [result.lambdas, result.meanLoss, result.standardError].map((values) => values[index]);
  const curves = result.byAlpha.map(({ alpha, lambdas, meanLoss, standardError }) =>
    columnsToRows({
      alpha: lambdas.map(() => alpha),
      lambda: lambdas,
      mean_loss: meanLoss,
      standard_error: standardError,
    }),
  );
  return {
    result,
    lambda: chosen,
    account:
      `by cross-validation (${rule} rule, seed ${result.seed}): λ = ${fourDigits(chosen)}, α = ${result.alpha}, ` +
      `mean squared error ${fourDigits(loss)} ± ${fourDigits(error)}`,
    curve: [curves[0][0], ...curves.flatMap((rows) => rows.slice(1))],
  };
}

async function byCriterion(x: Design, y: number[], options: SelectionOptions): Promise<Choice> {
  const result = await selectModel(x, y, options);
  const { criterion, sigma, sigmaEstimated, seed } = result;
  const { lambdas, sizes, mirror, ...others } = result.curves;
  return {
    result,
    account:
      `by ${CRITERION_NAMES[criterion]}${seed === null ? '' : ` (seed ${seed})`}, and refitted by least squares; ` +
      `σ = ${fourDigits(sigma)}, ${sigmaEstimated ? 'estimated' : 'as given'}`,
    curve: columnsToRows({ lambda: lambdas, size: sizes, ...(mirror && { mirror }), ...others }),
  };
}
