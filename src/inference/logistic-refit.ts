/**
 * Logistic regression with Firth's (1993) penalty, ½·log det of the information. Its estimates are
 * finite even when the classes separate, and its likelihood-ratio test stays valid there (Heinze and
 * Schemper 2002).
 */
import { logisticLoss, sigmoid } from '../engine/problem.ts';
import { Cholesky } from '../linalg/cholesky.ts';
import { heap } from '../linalg/heap.ts';
import { kernels } from '../linalg/kernels.ts';
import { addScaled, dot } from '../linalg/least-squares.ts';

const MOST_STEPS = 100;
/** No step moves a linear predictor further than this. */
const LONGEST_MOVE = 5;

interface State {
  beta: Float64Array;
  /** The penalised log-likelihood. */
  value: number;
  /** Newton's step in the free coefficients, and the gain that it promises. */
  step: Float64Array;
  gain: number;
  /** The variance of the last coefficient. */
  lastVariance: number;
}

function combination(columns: Float64Array[], factors: Float64Array): Float64Array {
  const sum = new Float64Array(columns[0].length);
  for (const [k, factor] of factors.entries()) addScaled(sum, factor, columns[k]);
  return sum;
}

/** Only the first `free` coefficients get a step, but the penalty is that of all the columns. */
function evaluate(columns: Float64Array[], y: Float64Array, beta: Float64Array, free: number): State {
  const predictors = combination(columns, beta);
  const roots = predictors.map((predictor) => Math.sqrt(sigmoid(predictor) * sigmoid(-predictor)));
  return heap.scoped(() => {
    const length = (y.length + 3) & ~3;
    const { first, list } = heap.allocateVectors(columns.length, length);
    const work = heap.allocate(columns.length);
    const factor = new Cholesky(columns.length);
    let value = -y.reduce((sum, label, i) => sum + logisticLoss(label, predictors[i]), 0);
    let pivot = 0;
    for (const [k, column] of columns.entries()) {
      const own = first + k * length;
      for (let i = 0; i < y.length; i++) heap.f64[own + i] = roots[i] * column[i];
      kernels.dots(list, k, own, length, work);
      pivot = Math.max(factor.pivot(work, kernels.dot(own, own, length)), 1e-100);
      factor.append(work, pivot);
      value += Math.log(pivot) / 2;
    }
    const errors = y.map((label, i) => {
      for (let k = 0; k < columns.length; k++) heap.f64[work + k] = heap.f64[first + k * length + i];
      const leverage = -factor.pivot(work, 0);
      const probability = sigmoid(predictors[i]);
      return label - probability + leverage * (0.5 - probability);
    });
    const scores = columns.slice(0, free).map((column) => dot(column, errors));
    heap.f64.set(scores, work);
    factor.size = free;
    factor.solve(work);
    const step = heap.f64.slice(work, work + free);
    return { beta, value, step, gain: dot(step, scores), lastVariance: 1 / pivot };
  });
}

/** Null if it does not converge. */
function maximise(columns: Float64Array[], y: Float64Array, start: Float64Array, free: number): State | null {
  let state = evaluate(columns, y, start, free);
  for (let steps = 0; steps < MOST_STEPS && state.gain > 1e-12; steps++) {
    const { beta, step, value } = state;
    const move = combination(columns, step).reduce((most, change) => Math.max(most, Math.abs(change)), 0);
    for (let length = Math.min(1, LONGEST_MOVE / move), tries = 0; tries < 30; length /= 2, tries++) {
      state = evaluate(
        columns,
        y,
        beta.map((each, k) => each + length * (step[k] ?? 0)),
        free,
      );
      if (state.value >= value - 1e-13) break;
    }
  }
  return state.gain < 1e-4 ? state : null;
}

/** Below this Wald's z is close to the likelihood ratio's, and neither is near significance. */
const LEAST_REFINED = 1;

/**
 * Tests each of the first `count` of `columns`, which are independent and centred. `statistic` is the
 * signed root of the likelihood ratio. A fit that fails gives no tests, and so no finding.
 */
export function firthTests(columns: Float64Array[], y: Float64Array, count: number) {
  const all = [...columns, y.map(() => 1)];
  const full = maximise(all, y, new Float64Array(all.length), all.length);
  if (!full) return [];
  return columns.slice(0, count).map((column, k) => {
    const reordered = [...all.toSpliced(k, 1), column];
    const estimate = full.beta[k];
    const others = Array.from(full.beta).toSpliced(k, 1);
    const standardError = Math.sqrt(evaluate(reordered, y, Float64Array.of(...others, estimate), 0).lastVariance);
    const wald = estimate / standardError;
    if (Math.abs(wald) < LEAST_REFINED) return { estimate, standardError, statistic: wald };
    // The penalised likelihood need not be concave. Taking the better of two starts keeps the test cautious.
    const starts = [Float64Array.of(...others, 0), new Float64Array(all.length)];
    const values = starts.flatMap((start) => maximise(reordered, y, start, others.length)?.value ?? []);
    const ratio = values.length > 0 ? Math.max(0, 2 * (full.value - Math.max(...values))) : 0;
    return { estimate, standardError, statistic: Math.sign(estimate) * Math.sqrt(ratio) };
  });
}
