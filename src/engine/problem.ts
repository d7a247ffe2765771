/**
 * The problem that both backends solve, and the rules they share.
 *
 * A view's columns z and response r are multiplied by the square roots of the weights, centred,
 * and scaled to norm 1. With s the response's scale, glmnet's objective is then s² times
 *
 *   ½‖r − Zb‖² + Σ (l1·aⱼ·|bⱼ| + ½·l2·cⱼ·bⱼ²),   l1 = αλ/s,   l2 = (1 − α)λ/s,
 *
 * where aⱼ = vⱼ/spreadⱼ and cⱼ = vⱼ/spreadⱼ², v is the penalty factor, and a column's spread is
 * its norm on the scale that is penalised: 1 when it is standardised and centred.
 *
 * A binomial fit has s = 1, its own intercept, and the mean negative log-likelihood as its first term.
 * A taper multiplies each aⱼ by a factor that depends on bⱼ, and the fit is a fixed point of that.
 *
 * A group lasso replaces each group's columns by an orthonormal basis, and the penalty by l1·Σ mᵍ‖bᵍ‖.
 */
import { indices } from '../data/indices.ts';
import { columnOf, type Matrix, ROUNDING } from '../data/matrix.ts';
import type { Grid, PathReplicate, Replicate, Scaling } from './backend.ts';

export const DEFAULT_TOLERANCE = 1e-4;
export const STANDARD_SCALING: Scaling = { intercept: true, standardize: true };

/** Constants that the shaders receive too. */
export const RULES = {
  /** Violations are relative to l1, or to this share of the null model's largest gradient if that is more. */
  KKT_FLOOR: 0.01,
  /** Ridge has no largest useful λ, so grids are built as if α were at least this. */
  LEAST_GRID_ALPHA: 0.001,
  /** glmnet's early stop: after this many fits, a path ends when it explains enough or stops gaining. */
  LEAST_STEPS: 5,
  ENOUGH_DEVIANCE: 0.999,
  LEAST_GAIN: 1e-5,
  /** A wider gap in λ is crossed in steps of this ratio, since each fit starts from the last. */
  WIDEST_STEP: 0.5,
  /** Below this share of the largest λ, such steps no longer help. */
  LAST_STEP: 1e-4,
  /** As in glmnet, a held-out deviance keeps its probabilities this far from 0 and 1. */
  LEAST_PROBABILITY: 1e-5,
};

export function defaultGrid(n: number, p: number): Grid {
  return { count: 100, minRatio: n < p ? 0.01 : 0.0001 };
}

/** The values of λ/s to solve for, given the null model's largest gradient. */
export function penaltyLevels(
  { lambdas, alpha }: Pick<PathReplicate, 'lambdas' | 'alpha'>,
  { count, minRatio }: Grid,
  responseScale: number,
  nullGradient: number,
): Float64Array {
  if (lambdas) return lambdas.map((lambda) => lambda / responseScale);
  if (nullGradient === 0) return Float64Array.of(0);
  const levels = new Float64Array(count);
  const ratio = minRatio ** (1 / (count - 1));
  levels[0] = nullGradient / Math.max(alpha, RULES.LEAST_GRID_ALPHA);
  for (let step = 1; step < count; step++) levels[step] = levels[step - 1] * ratio;
  return levels;
}

/** As in glmnet, a user's grid is never cut short; as in grpreg, nor is a group lasso's. */
export function mayStopEarly({ lambdas, groups }: PathReplicate): boolean {
  return !lambdas && !groups;
}

/** Whether a path that may stop early ends with its latest fit. */
export function stopsEarly(
  { family, taper }: PathReplicate,
  steps: number,
  ratio: number,
  previousRatio: number,
): boolean {
  if (steps < RULES.LEAST_STEPS) return false;
  const leastGain = RULES.LEAST_GAIN * (family === 'binomial' ? 1 : ratio);
  // A tapered fit stands still until the next variable enters.
  return ratio > RULES.ENOUGH_DEVIANCE || (!taper && ratio - previousRatio < leastGain);
}

export function sigmoid(predictor: number): number {
  return 1 / (1 + Math.exp(-predictor));
}

/** −log of the probability that a linear predictor gives to the class `y`. */
export function logisticLoss(y: number, predictor: number): number {
  const against = y === 1 ? -predictor : predictor;
  return Math.max(against, 0) + Math.log1p(Math.exp(-Math.abs(against)));
}

/** The intercept and the loss of the binomial model that has no variables. */
export function nullLogistic({ y, weights }: Replicate, intercept: boolean): { intercept: number; loss: number } {
  const share = y.reduce((sum, value, i) => sum + value * (weights ? weights[i] : 1 / y.length), 0);
  // With one class only, the best intercept would be infinite.
  const fitted = intercept ? Math.min(Math.max(share, 1e-15), 1 - 1e-15) : 0.5;
  return {
    intercept: Math.log(fitted / (1 - fitted)),
    loss: -share * Math.log(fitted) - (1 - share) * Math.log(1 - fitted),
  };
}

export interface ScaledResponse {
  /** Their sum is the mean, or 0 without an intercept. */
  origin: number;
  shift: number;
  /** The weighted root mean square about the mean. It is given as 1 if that is zero. */
  scale: number;
  constant: boolean;
}

export function scaleResponse(
  replicate: Replicate & Pick<PathReplicate, 'family'>,
  intercept: boolean,
): ScaledResponse {
  const { y, weights, family } = replicate;
  if (family === 'binomial') {
    return { origin: 0, shift: 0, scale: 1, constant: intercept && scaleResponse({ y, weights }, true).constant };
  }
  const n = y.length;
  const equal = 1 / n;
  // Measuring from one of the values is exact for a small spread around a huge mean.
  const origin = intercept ? y[weights ? weights.findIndex((weight) => weight > 0) : 0] : 0;
  let shift = 0;
  let size = 0;
  for (let i = 0; i < n; i++) {
    const weighted = (weights ? weights[i] : equal) * (y[i] - origin);
    if (intercept) shift += weighted;
    size += Math.abs(weighted);
  }
  if (size <= ROUNDING * Math.abs(origin)) return { origin, shift, scale: 1, constant: true };
  const shrink = 1 / size;
  let squares = 0;
  for (let i = 0; i < n; i++) {
    const centred = (y[i] - origin - shift) * shrink;
    squares += (weights ? weights[i] : equal) * centred * centred;
  }
  return { origin, shift, scale: Math.sqrt(squares) * size, constant: false };
}

/** One of the response's values, centred and scaled. A constant response becomes zero. */
export function scaledValue({ origin, shift, scale, constant }: ScaledResponse, value: number): number {
  return constant ? 0 : (value - origin - shift) / scale;
}

/** Whether a replicate is a ridge with every penalty positive, which has a closed form. */
export function hasClosedForm({ alpha, family, penaltyFactors, lambdas }: Omit<PathReplicate, 'y'>): boolean {
  return alpha === 0 && family !== 'binomial' && !penaltyFactors?.includes(0) && !lambdas?.includes(0);
}

/** The rows that have weight. */
export function rowsOf({ y, weights }: Replicate): Uint32Array {
  return indices(y.length).filter((row) => weights?.[row] !== 0);
}

export function widthOf(matrix: Matrix, { columns }: Replicate): number {
  return columns?.length ?? matrix.p;
}

/** Whether the view's columns are the matrix's own, with no means or scales to work out. */
export function isPlain({ weights }: Replicate, { intercept, standardize }: Scaling): boolean {
  return !weights && intercept && standardize;
}

/** The positions that are held at zero. */
export function closedPositions(matrix: Matrix, replicate: PathReplicate, scaling: Scaling): number[] {
  return shadowedTwins(matrix, replicate, scaling).concat(replicate.excluded ?? []);
}

/**
 * The positions that a lasso leaves at zero because a twin takes their weight: the twin with the
 * lightest penalty, and then the lowest position. Without this rule the answer is not unique.
 */
function shadowedTwins(matrix: Matrix, replicate: PathReplicate, scaling: Scaling): number[] {
  const { twins, scales, means } = matrix;
  const { alpha, columns, penaltyFactors, groups } = replicate;
  if (!twins || alpha < 1 || groups) return [];
  const columnAt = (position: number) => (columns ? columns[position] : position);
  const penalty = (position: number) =>
    (penaltyFactors?.[position] ?? 1) / (scaling.standardize ? 1 : scales[columnAt(position)]);
  const leaders = new Map<number | string, number>();
  const shadowed: number[] = [];
  for (let position = 0, width = widthOf(matrix, replicate); position < width; position++) {
    const column = columnAt(position);
    const set = twins.setOf[column];
    if (set < 0) continue;
    // Without an intercept, twins stay interchangeable only if they are proportional before centring.
    const key = scaling.intercept ? set : `${set} ${uncentredShape(matrix, column, means[column] / scales[column])}`;
    const leader = leaders.get(key);
    const leads = leader === undefined || penalty(position) < penalty(leader) * (1 - 1e-12);
    if (leads) leaders.set(key, position);
    if (leader !== undefined) shadowed.push(leads ? leader : position);
  }
  return shadowed;
}

/** A twin's mean, in its own standard deviations, signed so that a column and its negative agree. */
function uncentredShape(matrix: Matrix, column: number, mean: number): string {
  const leading = columnOf(matrix, column).find((value) => Math.abs(value) > 0.123) as number;
  return (mean * Math.sign(leading)).toPrecision(10);
}

/** The largest optimality violation among some solutions. */
export function worstKkt(solutions: readonly { kkt: number }[]): number {
  return solutions.reduce((worst, { kkt }) => Math.max(worst, kkt), 0);
}
