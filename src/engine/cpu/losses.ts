/** The ways to score predictions for held-out rows, whose weights sum to 1. */
import { heap } from '../../linalg/heap.ts';
import type { ClassMeasure, Family } from '../backend.ts';
import { logisticLoss, RULES } from '../problem.ts';

/** `predictors` are on the heap. */
type Loss = (y: number[], predictors: number, weights: number[]) => number;

function meanOf(loss: (y: number, predictor: number) => number): Loss {
  return (y, predictors, weights) => {
    const { f64 } = heap;
    let sum = 0;
    for (let i = 0; i < y.length; i++) sum += weights[i] * loss(y[i], f64[predictors + i]);
    return sum;
  };
}

const LEAST_LOSS = -Math.log1p(-RULES.LEAST_PROBABILITY);
const MOST_LOSS = -Math.log(RULES.LEAST_PROBABILITY);

/** The weighted share of the pairs from both classes that are in the wrong order. A tie counts as half. */
const discordance: Loss = (y, start, weights) => {
  const predictors = heap.f64.subarray(start, start + y.length);
  const order = [...y.keys()].sort((a, b) => predictors[a] - predictors[b]);
  let [wrong, ones, zeros] = [0, 0, 0];
  for (let first = 0, end = 0; first < order.length; first = end) {
    const tied = [0, 0];
    for (; end < order.length && predictors[order[end]] === predictors[order[first]]; end++) {
      tied[y[order[end]]] += weights[order[end]];
    }
    wrong += tied[0] * (ones + tied[1] / 2);
    zeros += tied[0];
    ones += tied[1];
  }
  return wrong / (ones * zeros);
};

export const LOSSES: Record<Family | ClassMeasure, Loss> = {
  gaussian: meanOf((y, predictor) => (y - predictor) ** 2),
  binomial: meanOf((y, predictor) => 2 * Math.min(Math.max(logisticLoss(y, predictor), LEAST_LOSS), MOST_LOSS)),
  class: meanOf((y, predictor) => Number(Number(predictor > 0) !== y)),
  auc: discordance,
};
