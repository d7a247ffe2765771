import type { Design } from '../data/design.ts';
import { OptionError } from '../data/errors.ts';
import { readIndices } from '../data/indices.ts';
import { readVector } from '../data/input.ts';
import { flag, list, nonNegative, numberWhere, v, wholeNumber } from '../data/options.ts';
import type { Family, Replicate } from '../engine/backend.ts';
import { defaultGrid, scaleResponse } from '../engine/problem.ts';
import { type CommonOptions, commonOptions } from '../engine/session.ts';
import { familyOption } from './families.ts';
import { type GroupOptions, readGroups } from './groups.ts';
import { type Penalty, taperOf } from './penalties.ts';

export interface FitOptions extends CommonOptions {
  /** `binomial` is logistic regression, for a response of 0 and 1. Default: `gaussian`. */
  family?: Family;
  /** Your own values of λ, on glmnet's scale. They are solved, and returned, in decreasing order. */
  lambdas?: ArrayLike<number>;
  /** The length of the default grid, which ends early once the fit stops improving. Default: 100. */
  lambdaCount?: number;
  /** The default grid's smallest λ over its largest. Default: 0.01 if n < p, otherwise 0.0001. */
  lambdaMinRatio?: number;
  /** One weight for each sample. Only their proportions matter. */
  weights?: ArrayLike<number>;
  /** One multiplier of the penalty for each variable, rescaled to average 1. Zero leaves a variable unpenalised. */
  penaltyFactors?: ArrayLike<number>;
  /** Whether coefficients are penalised on the scale of standardised columns. Default: true. */
  standardize?: boolean;
  /** Default: true. */
  intercept?: boolean;
  /** Report the least-squares fit on each model's variables, instead of the shrunken one. Default: false. */
  refit?: boolean;
}

const MOST_LAMBDAS = 10_000;

export const fitOptions = {
  ...commonOptions,
  family: familyOption,
  lambdas: v.optional(v.pipe(list(nonNegative), v.maxLength(MOST_LAMBDAS, `at most ${MOST_LAMBDAS} values`))),
  lambdaCount: v.optional(wholeNumber(1, MOST_LAMBDAS)),
  lambdaMinRatio: v.optional(numberWhere('a number between 0 and 1', (value) => value > 0 && value < 1)),
  weights: v.optional(list(nonNegative)),
  penaltyFactors: v.optional(list(nonNegative)),
  standardize: v.optional(flag, true),
  intercept: v.optional(flag, true),
  refit: v.optional(flag, false),
};

export const gammaOption = v.optional(numberWhere('a number above 1', (value) => value > 1));
export const alphaOption = numberWhere('a number from 0 to 1', (value) => value >= 0 && value <= 1);

export type ParsedFitOptions = v.InferOutput<v.StrictObjectSchema<typeof fitOptions, undefined>> &
  Partial<GroupOptions> & { penalty?: Penalty; gamma?: number };

/** A checked description of what to fit. */
export type Model = ReturnType<typeof readModel>;

/** Checks the options against the design. `shared` goes into every replicate, and `settings` into their batch. */
export function readModel({ n, p }: Design, options: ParsedFitOptions, alphas = [1]) {
  const { lambdas, weights, penaltyFactors, intercept, standardize, tolerance, refit, family } = options;
  const { penalty = 'lasso', gamma } = options;
  if (weights && weights.filter((weight) => weight > 0).length < 2) {
    throw new OptionError('weights must be positive for at least 2 samples');
  }
  if (penaltyFactors?.every((factor) => factor === 0)) {
    throw new OptionError(
      'penaltyFactors must be positive for at least one variable; for no penalty, use lambdas: [0]',
    );
  }
  const grouping = readGroups(options, p);
  if (grouping && (penaltyFactors || !intercept || !standardize)) {
    throw new OptionError(
      'With groups there is always an intercept, columns are standardised, and groupWeights replaces penaltyFactors',
    );
  }
  if (grouping && penalty !== 'lasso') throw new OptionError(`The ${penalty} penalty cannot be used with groups`);
  if ((grouping || penalty !== 'lasso') && alphas.some((alpha) => alpha !== 1)) {
    throw new OptionError(`With ${grouping ? 'groups' : `the ${penalty} penalty`}, alpha must be 1`);
  }
  if (family === 'binomial' && (grouping || refit)) {
    throw new OptionError(`${grouping ? 'groups' : 'refit'} cannot be used with the binomial family`);
  }
  const taper = taperOf(penalty, family, gamma);
  if (gamma && !taper) throw new OptionError('gamma needs the scad or mcp penalty');
  const { count, minRatio } = defaultGrid(n, p);
  // grpreg's grid ends sooner than glmnet's.
  const grid = {
    count: options.lambdaCount ?? count,
    minRatio: options.lambdaMinRatio ?? (grouping && n <= p ? 0.05 : minRatio),
  };
  return {
    grouping,
    penalty,
    shared: {
      family,
      taper,
      lambdas: lambdas && Float64Array.from(lambdas).sort().reverse(),
      weights: weights && withSum(readVector('weights', weights, n, 'row of x'), 1),
      penaltyFactors: penaltyFactors && withSum(readVector('penaltyFactors', penaltyFactors, p, 'column of x'), p),
      groups: grouping?.groups,
      refit,
    },
    settings: { grid, intercept, standardize, tolerance },
  };
}

export const covariatesOption = v.optional(v.array(wholeNumber(0), 'an array of column indices'), []);

export function readCovariates({ p }: Design, covariates: number[]): number[] {
  if (covariates.length >= p) throw new OptionError('covariates must leave at least one variable');
  return readIndices('covariates', covariates, p, 'columns');
}

export function withSum(values: Float64Array, wanted: number): Float64Array {
  const sum = values.reduce((total, value) => total + value);
  return values.map((value) => (value / sum) * wanted);
}

export function constantResponseWarnings(replicate: Replicate, intercept: boolean): string[] {
  return scaleResponse(replicate, intercept).constant ? ['The response is constant, so the model is empty'] : [];
}
