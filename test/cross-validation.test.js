import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { crossValidate, elasticNet, groupLasso, lasso, predict } from '../src/index.ts';
import { dense, largestDifference, randomData, referenceCases } from './support/data.js';
import { describeWithData, onEachBackend } from './support/environment.js';

const relativeDifference = (a, b) =>
  largestDifference(
    a.map((value, k) => value / b[k]),
    b.map(() => 1),
  );

// The last column is constant except in one sample, and so within that sample's fold.
const data = randomData(31, 50, 1);
const x = data.x.map((row, i) => [...row, i === 4 ? 3 : 0]);
const y = data.y.with(4, data.y[4] + 9);
const folds = y.map((_, i) => 'abcd'[i % 4]);

/** Cross-validation by hand: a separate fit on a copy of each fold's rows. */
async function byHand(fitter, options, lambdas) {
  const squares = lambdas.map(() => 0);
  for (const fold of new Set(folds)) {
    const [inside, outside] = [true, false].map((wanted) => (_, i) => (folds[i] === fold) === wanted);
    const fit = await fitter(x.filter(outside), y.filter(outside), {
      ...options,
      lambdas,
      tolerance: 1e-10,
      backend: 'cpu',
    });
    for (const [k, lambda] of lambdas.entries()) {
      const predictions = await predict(fit, x.filter(inside), { lambda });
      for (const [i, value] of y.filter(inside).entries()) squares[k] += (value - predictions[i]) ** 2;
    }
  }
  return squares.map((sum) => sum / y.length);
}

onEachBackend((backend) => {
  test.each([
    ['lasso', elasticNet, { alpha: 1 }],
    ['ridge', elasticNet, { alpha: 0 }],
    ['raw columns', elasticNet, { alpha: 0.5, intercept: false, standardize: false }],
    ['covariates', elasticNet, { alpha: 1, penaltyFactors: x[0].map((_, j) => +(j !== 7)) }],
    ['refits', elasticNet, { alpha: 1, refit: true, lambdaMinRatio: 0.1 }],
    ['groups', groupLasso, { groups: x[0].map((_, j) => j % 17) }],
  ])('the loss is that of separate fits: %s', async (_, fitter, options) => {
    const run = (tolerance) => crossValidate(x, y, { ...options, folds, lambdaCount: 15, backend, tolerance });
    const [tight, usual] = [await run(1e-10), await run()];
    const expected = await byHand(fitter, options, tight.lambdas);
    expect(relativeDifference(tight.meanLoss, expected)).toBeLessThan(1e-8);
    // At the default the GPU's losses are f32 solutions, each within 1e-4 of optimal.
    expect(relativeDifference(usual.meanLoss, expected)).toBeLessThan(1e-3);
    expect(usual).toMatchObject({ backend, warnings: [], seed: null });
  });

  test('several α and repeats combine their single results', async () => {
    const options = { folds: 3, lambdaCount: 10, seed: 5, backend };
    const all = await crossValidate(x, y, { ...options, alpha: [0.2, 1, 0], repeats: 2 });
    expect(all.folds[0]).not.toEqual(all.folds[1]);
    expect([0, 1, 2].map((fold) => all.folds[1].filter((each) => each === fold).length)).toEqual([11, 10, 10]);
    for (const { alpha, meanLoss } of all.byAlpha) {
      const [a, b] = await Promise.all(
        all.folds.map((each) => crossValidate(x, y, { ...options, alpha, folds: each })),
      );
      expect(
        relativeDifference(
          meanLoss,
          a.meanLoss.map((loss, k) => (loss + b.meanLoss[k]) / 2),
        ),
      ).toBeLessThan(1e-12);
      expect(all.meanLoss[all.indexMin]).toBeLessThanOrEqual(Math.min(...meanLoss));
    }
    expect(all.fit.alpha).toBe(all.alpha);
    expect(await predict(all, x)).toEqual(await predict(all.fit, x, { lambda: all.lambda1se }));
  });

  test('permuting columns only permutes the answer', async () => {
    const options = { folds, backend, tolerance: 1e-10, lambdaCount: 20 };
    const [plain, reversed] = await Promise.all(
      [x, x.map((row) => row.toReversed())].map((each) => crossValidate(each, y, options)),
    );
    expect(relativeDifference(reversed.meanLoss, plain.meanLoss)).toBeLessThan(1e-9);
    expect(
      largestDifference(dense(reversed.fit.coefficients[15], 51).reverse(), dense(plain.fit.coefficients[15], 51)),
    ).toBeLessThan(1e-9);
  });

  test('a refit is least squares on the support', async () => {
    const [shrunken, refit] = await Promise.all(
      [false, true].map((each) => lasso(x, y, { lambdaCount: 9, refit: each, backend })),
    );
    for (const step of [1, 3, 5]) {
      const { indices } = shrunken.coefficients[step];
      const exact = solve(
        new Matrix(x.map((row) => [1, ...indices.map((j) => row[j])])),
        Matrix.columnVector(y),
      ).to1DArray();
      expect(refit.coefficients[step].indices).toEqual(indices);
      expect(largestDifference([refit.intercepts[step], ...refit.coefficients[step].values], exact)).toBeLessThan(1e-9);
    }
  });

  test('tall, tiny and constant data work', async () => {
    const tall = randomData(60, 4, 2);
    const { lambdas, meanLoss, fit } = await crossValidate(tall.x, tall.y, { backend, seed: 1 });
    expect([lambdas, meanLoss.length]).toEqual([fit.lambdas, lambdas.length]);
    expect((await crossValidate([[1], [2], [4]], [1, 3, 2], { backend })).folds[0].toSorted()).toEqual([0, 1, 2]);
    expect(
      await crossValidate(
        x,
        y.map(() => 1),
        { backend },
      ),
    ).toMatchObject({ meanLoss: [0], lambda1se: 0 });
  });

  describeWithData('cv.glmnet on real data', () => {
    test('matches on a shared grid', async () => {
      for (const { x, y, options, expected } of referenceCases('cross-validation').filter(
        (each) => each.options.family === 'gaussian',
      )) {
        const { alpha, folds, weights } = options;
        const result = await crossValidate(x, y, {
          alpha,
          folds,
          weights: weights ?? undefined,
          backend,
          tolerance: 1e-9,
        });
        const { cvm, cvsd, indexMin, index1se, fitMin, fit1se } = expected.sharedGrid;
        expect(relativeDifference(result.meanLoss, cvm)).toBeLessThan(1e-6);
        expect(relativeDifference(result.standardError, cvsd)).toBeLessThan(1e-6);
        expect(result).toMatchObject({ indexMin, index1se, warnings: [] });
        for (const [index, { coefficients }] of [
          [indexMin, fitMin],
          [index1se, fit1se],
        ]) {
          expect(
            largestDifference(dense(result.fit.coefficients[index], x[0].length), dense(coefficients, x[0].length)),
          ).toBeLessThan(1e-6);
        }
      }
    });
  });
});
