import { columnsOf, Design, type DesignInput } from '../data/design.ts';
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import { nonNegative, oneOf, parseOptions, text, v } from '../data/options.ts';
import type { Family } from '../engine/backend.ts';
import { sigmoid } from '../engine/problem.ts';
import type { PathResult, SparseVector, Variables } from './paths.ts';
import { checkSavedModel, classesOption, MODEL_FORMAT, MODEL_VERSION, type SavedModel } from './saved-model.ts';

/** One model, on the data's own scale. */
export interface LinearModel {
  /** Default: `gaussian`. A binomial model's coefficients are log-odds. */
  family?: Family;
  lambda: number;
  intercept: number;
  coefficients: SparseVector;
}

/** The result of a path function, of `crossValidate`, or of `selectModel`. */
export type Fitted = PathResult | { fit: PathResult; lambda1se: number } | (LinearModel & Variables);

export interface PredictOptions {
  /**
   * Which fit of a path to use. Between two values of λ, fits are interpolated, as in glmnet.
   * Default: `lambda1se` after cross-validation, or a path's only value.
   */
  lambda?: number;
  /** The names of the columns of `x`. Default: those of a `Design`. */
  names?: readonly string[];
  /** For a binomial model: the probability of class 1 (the default), its log-odds, or the likelier class. */
  type?: 'response' | 'link' | 'class';
}

export interface SaveOptions extends Omit<PredictOptions, 'type'> {
  /** The name of the response, and the labels of its classes 0 and 1. */
  response?: string;
  classes?: [string, string];
}

const choice = { lambda: v.optional(nonNegative), names: v.optional(v.array(text, 'an array of names')) };
const predictSchema = v.strictObject({ ...choice, type: v.optional(oneOf(['response', 'link', 'class']), 'response') });
const saveSchema = v.strictObject({ ...choice, response: v.optional(text), classes: classesOption });

/** The one model that a result stands for at `lambda`. */
export function modelAt(fitted: Fitted, lambda?: number): LinearModel & Variables {
  if (typeof fitted !== 'object' || !fitted || !('fit' in fitted || 'coefficients' in fitted)) {
    throw new InputError(`The model must be the result of a fit, or a saved model, but is ${describe(fitted)}`);
  }
  if ('fit' in fitted) return modelAt(fitted.fit, lambda ?? fitted.lambda1se);
  if ('lambdas' in fitted)
    return { family: fitted.family, p: fitted.p, names: fitted.names, ...interpolate(fitted, lambda) };
  if (lambda !== undefined) throw new OptionError('lambda cannot be set, since this model is already chosen');
  return fitted;
}

function interpolate({ lambdas, intercepts, coefficients }: PathResult, wanted?: number): LinearModel {
  if (wanted === undefined && lambdas.length > 1)
    throw new OptionError(`lambda is required, since the path has ${lambdas.length} fits`);
  const lambda = wanted ?? lambdas[0];
  const below = lambdas.findIndex((each) => each <= lambda);
  // Above an empty first model nothing changes. Anywhere else outside the path, the fit is unknown.
  if (below < 0 || (lambda > lambdas[0] && coefficients[0].indices.length > 0)) {
    throw new OptionError(`lambda must be within the path, from ${lambdas.at(-1)} to ${lambdas[0]}, but is ${lambda}`);
  }
  if (below === 0 || lambdas[below] === lambda)
    return { lambda, intercept: intercepts[below], coefficients: coefficients[below] };

  const share = (lambda - lambdas[below]) / (lambdas[below - 1] - lambdas[below]);
  const blend = new Map<number, number>();
  for (const [{ indices, values }, weight] of [
    [coefficients[below - 1], share],
    [coefficients[below], 1 - share],
  ] as const) {
    for (const [k, j] of indices.entries()) blend.set(j, (blend.get(j) ?? 0) + weight * values[k]);
  }
  const indices = [...blend.keys()].sort((a, b) => a - b);
  const intercept = share * intercepts[below - 1] + (1 - share) * intercepts[below];
  return { lambda, intercept, coefficients: { indices, values: indices.map((j) => blend.get(j) as number) } };
}

/** Where each of `wanted` stands among `names`. It must stand there exactly once. */
function locate(wanted: readonly string[], names: readonly string[]): number[] {
  const places = new Map<string, number[]>(wanted.map((name) => [name, []]));
  for (const [j, name] of names.entries()) places.get(name)?.push(j);
  const absent = wanted.filter((name) => places.get(name)?.length === 0);
  if (absent.length > 0) throw new InputError(`The model needs variables that the data lacks: ${listSome(absent)}`);
  const repeated = wanted.filter((name) => places.get(name)?.length !== 1);
  if (repeated.length > 0)
    throw new InputError(`These variables' names are not unique: ${listSome([...new Set(repeated)])}`);
  return wanted.map((name) => places.get(name)?.[0] as number);
}

/** One model of a result, as plain data for JSON. `names` is needed unless the design had names. */
export function saveModel(fitted: Fitted, options: SaveOptions = {}): SavedModel {
  const parsed = parseOptions(saveSchema, options);
  const { lambda, intercept, coefficients, p, ...model } = modelAt(fitted, parsed.lambda);
  const names = parsed.names ?? model.names;
  if (names?.length !== p)
    throw new OptionError(`names must have ${p} entries, since a saved model knows its variables by name`);
  const variables = coefficients.indices.map((j, k) => ({ name: names[j], coefficient: coefficients.values[k] }));
  locate(
    variables.map(({ name }) => name),
    names,
  );
  return {
    format: MODEL_FORMAT,
    version: MODEL_VERSION,
    family: model.family ?? 'gaussian',
    response: parsed.response ?? null,
    ...(model.family === 'binomial' && parsed.classes && { classes: parsed.classes }),
    lambda,
    intercept,
    variables,
  };
}

/**
 * Predicts the response of each row. Variables are matched by name where both sides have names, and
 * otherwise by position.
 */
export async function predict(
  model: Fitted | SavedModel,
  x: DesignInput,
  options: PredictOptions = {},
): Promise<number[]> {
  const { lambda, type, names = (x instanceof Design && x.names) || undefined } = parseOptions(predictSchema, options);
  const { n, p, read } = columnsOf(x);
  if (names && names.length !== p) throw new OptionError(`names has ${names.length} entries, but x has ${p} columns`);
  const saved = typeof model === 'object' && model !== null && 'format' in model;
  const { intercept, coefficients, ...fitted } = modelAt(saved ? fromSaved(checkSavedModel(model)) : model, lambda);
  if (type === 'class' && fitted.family !== 'binomial') throw new OptionError('Only a binomial model predicts classes');

  let columns = coefficients.indices;
  const inOrder = p === fitted.p && (!names || !fitted.names || fitted.names.every((name, j) => name === names[j]));
  if (saved && !names) throw new OptionError('A saved model knows its variables by name, so x needs names');
  if (!inOrder && names && fitted.names)
    columns = locate(
      columns.map((j) => (fitted.names as string[])[j]),
      names,
    );
  else if (!inOrder) throw new InputError(`x has ${p} columns, but the model was fitted on ${fitted.p}`);

  const predictions = new Array<number>(n).fill(intercept);
  const column = new Float64Array(n);
  for (const [k, j] of columns.entries()) {
    read(j, 1, column, n);
    for (let i = 0; i < n; i++) predictions[i] += coefficients.values[k] * column[i];
  }
  if (fitted.family !== 'binomial' || type === 'link') return predictions;
  return predictions.map((predictor) => (type === 'class' ? Number(predictor > 0) : sigmoid(predictor)));
}

function fromSaved({ family, lambda, intercept, variables }: SavedModel): LinearModel & Variables {
  const coefficients = { indices: [...variables.keys()], values: variables.map(({ coefficient }) => coefficient) };
  return { family, lambda, intercept, coefficients, p: variables.length, names: variables.map(({ name }) => name) };
}
