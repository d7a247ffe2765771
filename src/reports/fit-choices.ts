/** The ways in which `fit` arrives at one model. */
import { OptionError } from '../data/errors.ts';
import {
  adaptiveLasso,
  type CommonResult,
  type Criterion,
  type CrossValidationOptions,
  crossValidate,
  type Design,
  elasticNet,
  type Family,
  type Fitted,
  type GroupLassoOptions,
  groupLasso,
  mcp,
  type PathResult,
  type SelectionOptions,
  scad,
  selectModel,
} from '../index.ts';
import type { Rows } from '../io/index.ts';
import type { Figure } from '../plots/figure.ts';
import {
  CRITERION_NAMES,
  criterionFigure,
  crossValidationFigure,
  lossName,
  pathFigure,
} from '../plots/model-figures.ts';
import { fourDigits } from './table.ts';

export type Selection = Criterion | 'cv' | 'none';

/** Library options, and those that only `fit` has. */
export type ChoiceOptions = Omit<CrossValidationOptions, 'alpha' | 'lambdas'> &
  Pick<SelectionOptions, 'sigma' | 'draws'> & {
    alpha?: number[];
    /** One value to fit at, or a grid for cross-validation. */
    lambda?: number[];
    /** For cross-validation. Default: `1se`. */
    rule?: 'min' | '1se';
  };

export interface Choice {
  result: Fitted & CommonResult;
  /** Which of the result's fits was chosen, if it has several. */
  lambda?: number;
  /** How, in words. */
  account: string;
  curve: Rows;
  /** It may take a further fit. */
  figures(): Promise<Figure[]>;
}

const ONLY_FOR_CV = ['folds', 'repeats', 'rule', 'measure'] as const;
const ONLY_FOR_CRITERIA = ['sigma', 'draws'] as const;
const NOT_FOR_CRITERIA = ['alpha', 'lambda', 'weights', 'refit', 'penalty', 'gamma', ...ONLY_FOR_CV] as const;

/** Without `select`, the family and the other options say what is wanted. */
export function settleSelection(select: Selection | undefined, family: Family, options: ChoiceOptions): Selection {
  const given = (names: readonly (keyof ChoiceOptions)[]) => names.find((name) => options[name] !== undefined);
  const needsFits = family === 'binomial' || given(NOT_FOR_CRITERIA);
  const method = select ?? (options.lambda?.length === 1 ? 'none' : needsFits ? 'cv' : 'mirror');
  const isCriterion = method !== 'none' && method !== 'cv';
  if (isCriterion && family === 'binomial')
    throw new OptionError(`--select ${method} has no logistic form. Use --select cv, or --family gaussian`);
  const unusable = { none: [...ONLY_FOR_CV, ...ONLY_FOR_CRITERIA], cv: ONLY_FOR_CRITERIA };
  const misplaced = given(isCriterion ? NOT_FOR_CRITERIA : unusable[method]);
  if (misplaced) throw new OptionError(`--${misplaced} cannot be used with --select ${method}`);
  return method;
}

export function chooseModel(x: Design, y: number[], method: Selection, family: Family, options: ChoiceOptions) {
  const defined = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  if (method === 'none') return atGivenLambda(x, y, { ...defined, family });
  return method === 'cv' ? byCrossValidation(x, y, { ...defined, family }) : byCriterion(x, y, method, defined);
}

function fitPath(x: Design, y: number[], lambdas: number[], request: ChoiceOptions): Promise<PathResult> {
  const { alpha: [alpha] = [1], penalty = 'lasso', ...rest } = request;
  const options = { ...rest, lambdas };
  if (rest.gamma !== undefined && penalty !== 'scad' && penalty !== 'mcp')
    throw new OptionError('--gamma needs --penalty scad or mcp');
  if (penalty === 'lasso' && !rest.groups) return elasticNet(x, y, { ...options, alpha });
  if (alpha !== 1) throw new OptionError(`--alpha must be 1 with ${rest.groups ? 'groups' : `--penalty ${penalty}`}`);
  if (penalty === 'lasso') return groupLasso(x, y, options as GroupLassoOptions);
  if (rest.groups) throw new OptionError(`--groups cannot be used with --penalty ${penalty}`);
  return { adaptive: adaptiveLasso, scad, mcp }[penalty](x, y, options);
}

const PENALTY_NAMES = { adaptive: 'the adaptive lasso', scad: 'SCAD', mcp: 'MCP' };

function describePenalty({ penalty, alpha }: PathResult, lambda: number): string {
  return `λ = ${fourDigits(lambda)}${penalty === 'lasso' ? `, α = ${alpha}` : ` for ${PENALTY_NAMES[penalty]}`}`;
}

async function atGivenLambda(x: Design, y: number[], { lambda, ...options }: ChoiceOptions): Promise<Choice> {
  if (lambda?.length !== 1 || (options.alpha?.length ?? 1) !== 1)
    throw new OptionError('--select none needs one value of --lambda, and at most one of --alpha');
  const result = await fitPath(x, y, lambda, options);
  const curve = [
    ['lambda', 'size', 'deviance_ratio'],
    [lambda[0], result.coefficients[0].indices.length, result.devianceRatios[0]],
  ];
  return { result, account: `It was fitted at ${describePenalty(result, lambda[0])}.`, curve, figures: async () => [] };
}

async function byCrossValidation(x: Design, y: number[], request: ChoiceOptions): Promise<Choice> {
  const { lambda, rule = '1se', ...options } = request;
  const result = await crossValidate(x, y, { ...options, lambdas: lambda });
  const index = rule === 'min' ? result.indexMin : result.index1se;
  const [chosen, loss, error] = [result.lambdas, result.meanLoss, result.standardError].map((values) => values[index]);
  const points = result.byAlpha.flatMap(({ alpha, lambdas, meanLoss, standardError }) =>
    lambdas.map((each, k) => [alpha, each, meanLoss[k], standardError[k]]),
  );
  return {
    result,
    lambda: chosen,
    account:
      `It was chosen by cross-validation (${rule} rule): ${describePenalty(result.fit, chosen)}, ` +
      `${lossName(result)} ${fourDigits(loss)} ± ${fourDigits(error)}.`,
    curve: [['alpha', 'lambda', 'mean_loss', 'standard_error'], ...points],
    figures: async () => [crossValidationFigure(result), pathFigure(result.fit, chosen)],
  };
}

async function byCriterion(x: Design, y: number[], criterion: Criterion, options: ChoiceOptions): Promise<Choice> {
  const result = await selectModel(x, y, { ...options, criterion });
  const { lambdas, sizes, mirror, ...others } = result.curves;
  const columns = { lambda: lambdas, size: sizes, ...(mirror && { mirror }), ...others };
  const { sigma: _sigma, draws: _draws, onProgress: _onProgress, ...pathOptions } = options;
  return {
    result,
    account:
      `It was chosen by ${CRITERION_NAMES[criterion]}, and refitted by least squares; ` +
      `σ = ${fourDigits(result.sigma)}, ${result.sigmaEstimated ? 'estimated' : 'as given'}.`,
    curve: [Object.keys(columns), ...lambdas.map((_, k) => Object.values(columns).map((column) => column[k]))],
    figures: async () => [
      criterionFigure(result),
      pathFigure(await fitPath(x, y, lambdas, pathOptions), result.lambda),
    ],
  };
}
