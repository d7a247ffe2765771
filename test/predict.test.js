import { describe, expect, test } from 'vitest';
import { Design, elasticNet, lasso, predict, saveModel } from '../src/index.ts';
import { dense, largestDifference, randomData } from './support/data.js';
import { objective } from './support/optimality.js';

const { x, y } = randomData(20, 8, 1);
const names = [...'abcdefgh'];
const fit = await lasso(new Design(x, { names }), y, { lambdas: [0.5, 0.1] });
const byHand = (k) =>
  x.map((row) => dense(fit.coefficients[k], 8).reduce((sum, value, j) => sum + value * row[j], fit.intercepts[k]));

test('predictions are the linear model, interpolated between fits', async () => {
  expect(largestDifference(await predict(fit, x, { lambda: 0.1 }), byHand(1))).toBeLessThan(1e-12);
  expect(largestDifference(await predict(fit, new Design(x), { lambda: 0.1 }), byHand(1))).toBeLessThan(1e-12);
  const blend = byHand(0).map((value, i) => 0.25 * value + 0.75 * byHand(1)[i]);
  expect(largestDifference(await predict(fit, x, { lambda: 0.2 }), blend)).toBeLessThan(1e-12);
  expect((await predict(fit, [x[3]], { lambda: 0.5 }))[0]).toBeCloseTo(byHand(0)[3], 12);
});

test('variables are matched by name, in a fit and in a saved model', async () => {
  const shuffled = new Design(
    x.map((row, i) => [i, ...row.toReversed()]),
    { names: ['extra', ...names.toReversed()] },
  );
  const saved = JSON.parse(JSON.stringify(saveModel(fit, { lambda: 0.1 })));
  expect(largestDifference(await predict(saved, shuffled), byHand(1))).toBeLessThan(1e-12);
  expect(largestDifference(await predict(fit, shuffled, { lambda: 0.1 }), byHand(1))).toBeLessThan(1e-12);
});

const VERSION_1 =
  '{"format":"lassoscreen-model","version":1,"family":"gaussian","response":"y","lambda":0.1,"intercept":1,"variables":[{"name":"b","coefficient":2}]}';

test('a model of format version 1 opens', async () => {
  expect(await predict(JSON.parse(VERSION_1), [[5, 3]], { names: ['a', 'b'] })).toEqual([7]);
});

test.each([
  [() => predict(fit, x), /lambda is required/],
  [() => predict(fit, x, { lambda: 0.01 }), /within the path, from 0.1 to 0.5/],
  [() => predict(fit, [[1, 2]], { lambda: 0.1 }), /x has 2 columns, but the model was fitted on 8/],
  [() => predict(JSON.parse(VERSION_1), [[1]]), /x needs names/],
  [() => predict(JSON.parse(VERSION_1), [[1]], { names: ['a'] }), /the data lacks: b/],
  [() => predict(JSON.parse(VERSION_1), [[1, 2]], { names: ['b', 'b'] }), /not unique: b/],
  [() => predict({ ...JSON.parse(VERSION_1), version: 2 }, [[1]]), /format version 2/],
  [() => predict({ ...JSON.parse(VERSION_1), intercept: null }, [[1]]), /damaged: intercept must be/],
  [() => predict(null, x), /The model must be/],
])('a mismatch is named: %#', async (call, message) => {
  await expect(call()).rejects.toThrow(message);
});

describe('the conversions of λ in docs/glmnet.md', () => {
  const n = 20;
  const { yScale } = objective(x, y);

  /** Checks that a fit is stationary for `loss`·‖r‖² + l1·‖β‖₁ + l2·‖β‖². */
  async function expectMinimiser(fitted, loss, l1, l2) {
    const residual = (await predict(fitted, x)).map((value, i) => y[i] - value);
    for (const [j, beta] of dense(fitted.coefficients[0], 8).entries()) {
      const pull = 2 * loss * x.reduce((sum, row, i) => sum + row[j] * residual[i], 0) - 2 * l2 * beta;
      expect(beta === 0 ? Math.abs(pull) - l1 : Math.abs(pull - l1 * Math.sign(beta))).toBeLessThan(1e-8);
    }
  }
  const solve = (lambda, alpha) => elasticNet(x, y, { lambdas: [lambda], alpha, standardize: false, tolerance: 1e-10 });

  test("scikit-learn's ElasticNet and Ridge", async () => {
    const [a, ratio] = [0.4, 0.3];
    const lambda = a * (ratio + (1 - ratio) * yScale);
    await expectMinimiser(await solve(lambda, (a * ratio) / lambda), 1 / (2 * n), a * ratio, (a * (1 - ratio)) / 2);
    await expectMinimiser(await solve((7 * yScale) / n, 0), 1, 0, 7);
  });

  test("the papers'", async () => {
    await expectMinimiser(await solve(0.6 / 2, 1), 1 / n, 0.6, 0);
    await expectMinimiser(await solve(0.6 * yScale, 0), 1 / n, 0, 0.6);
    await expectMinimiser(await solve(5 / n, 1), 1 / 2, 5, 0);
  });
});
