import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { crossValidate, elasticNet, groupLasso, lasso, multiSplit, predict, saveModel, screen } from '../src/index.ts';
import { firthTests } from '../src/inference/logistic-refit.ts';
import { dense, largestDifference, normals, randomData, referenceCases } from './support/data.js';
import { describeWithData, onEachBackend, onEachGpu } from './support/environment.js';
import { stationarity } from './support/optimality.js';

const family = 'binomial';

function twoClasses(n, p, seed) {
  const { x, y } = randomData(n, p, seed);
  const cut = y.toSorted((a, b) => a - b)[Math.floor(0.55 * n)];
  return { x, y: y.map((value) => Number(value >= cut)) };
}

describeWithData("glmnet's results", () => {
  onEachBackend((backend) => {
    test.each([0, 1, 2, 3])('binomial path %i', async (index) => {
      const { x, y, options, expected } = referenceCases('binomial-path')[index];
      const { alpha, weights, penaltyFactor } = options;
      const model = { family, alpha, weights: weights ?? undefined, penaltyFactors: penaltyFactor ?? undefined };
      const fit = await elasticNet(x, y, { ...model, tolerance: 1e-9, backend });
      expect(fit.warnings).toEqual([]);
      expect(largestDifference(fit.lambdas, expected.lambda)).toBeLessThan(1e-9);
      expect(largestDifference(fit.devianceRatios, expected.devianceRatio)).toBeLessThan(1e-6);
      for (const { index, intercept, coefficients } of expected.points) {
        const [ours, theirs] = [fit.coefficients[index], coefficients].map((each) => dense(each, x[0].length));
        expect(largestDifference([fit.intercepts[index], ...ours], [intercept, ...theirs])).toBeLessThan(1e-6);
      }
    });
  });

  test('cross-validated deviance', async () => {
    const { x, y, options, expected } = referenceCases('cross-validation').find(({ id }) => id === 'colon-binomial');
    const result = await crossValidate(x, y, { family, folds: options.folds, tolerance: 1e-9 });
    const { cvm, cvsd, indexMin, index1se } = expected.sharedGrid;
    expect(largestDifference([...result.meanLoss, ...result.standardError], [...cvm, ...cvsd])).toBeLessThan(1e-6);
    expect(result).toMatchObject({ indexMin, index1se });
  });
});

test('random logistic paths meet their optimality conditions', async () => {
  const shapes = fc.record({
    n: fc.integer({ min: 6, max: 70 }),
    p: fc.integer({ min: 1, max: 160 }),
    alpha: fc.constantFrom(1, 1, 0.5, 0.05, 0),
    intercept: fc.boolean(),
    standardize: fc.boolean(),
    weighted: fc.boolean(),
    seed: fc.nat(),
  });
  const property = fc.asyncProperty(shapes, async ({ n, p, alpha, weighted, seed, ...scaling }) => {
    const { x, y } = twoClasses(n, p, seed);
    const options = { ...scaling, weights: y.map((_, i) => (weighted ? 1 + (i % 3) : 1)) };
    const fit = await elasticNet(x, y, { ...options, family, alpha, lambdaCount: 20 });
    expect(fit.warnings).toEqual([]);
    expect(stationarity(x, y, fit, options)).toBeLessThan(1e-4);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test('tiny, discrete and separated samples converge too, on coarse grids', async () => {
  const shapes = fc.record({
    n: fc.integer({ min: 4, max: 14 }),
    p: fc.integer({ min: 1, max: 40 }),
    alpha: fc.constantFrom(1, 1, 0.5),
    discrete: fc.boolean(),
    lambdaCount: fc.constantFrom(3, 20),
    seed: fc.nat(),
  });
  const property = fc.asyncProperty(shapes, async ({ n, p, discrete, seed, ...options }) => {
    const normal = normals(seed);
    const x = Array.from({ length: n }, () =>
      Array.from({ length: p }, () => (discrete ? Number(normal() > 0.5) : normal())),
    );
    const y = x.map((_, i) => i % 2);
    const fit = await elasticNet(x, y, { ...options, family, lambdaMinRatio: 1e-4 });
    expect(fit.kkt).toBeLessThan(1e-4);
    expect(fit.coefficients.flatMap(({ values }) => values)).not.toContain(0);
  });
  await fc.assert(property, { seed: 2, numRuns: 1500 });
});

describe('cross-validation', () => {
  const { x, y } = twoClasses(60, 40, 2);

  test('folds are stratified, and the measures are those of the predictions', async () => {
    const options = { family, folds: 4, seed: 1, lambdas: [0.1, 0.02] };
    const [errors, ranks] = await Promise.all(
      ['class', 'auc'].map((measure) => crossValidate(x, y, { ...options, measure })),
    );
    const [labels] = errors.folds;
    const expected = [0, 0];
    for (let fold = 0; fold < 4; fold++) {
      const fit = await lasso(x, y, {
        family,
        lambdas: [0.02],
        weights: labels.map((label) => Number(label !== fold)),
      });
      const chances = await predict(fit, x);
      const [zeros, ones] = [0, 1].map((value) => chances.filter((_, i) => labels[i] === fold && y[i] === value));
      expect([6, 7]).toContain(ones.length);
      expected[0] +=
        (zeros.filter((chance) => chance > 0.5).length + ones.filter((chance) => chance <= 0.5).length) / 60;
      expected[1] +=
        zeros.flatMap((zero) => ones.filter((one) => one < zero)).length / (zeros.length * ones.length) / 4;
    }
    expect(largestDifference([errors.meanLoss[1], ranks.meanLoss[1]], expected)).toBeLessThan(1e-12);
  });

  onEachGpu((backend) => {
    test.each([
      ['whole', 40, 60],
      ['staged', 16, 33_000],
    ])("the device's own deviances are the CPU's: %s", async (_, n, p) => {
      const data = twoClasses(n, p, 3);
      const options = { family, folds: 2, seed: 1, lambdaCount: n / 2, lambdaMinRatio: 0.05, alpha: 0.9 };
      const [cpu, gpu] = await Promise.all(
        ['cpu', backend].map((each) => crossValidate(data.x, data.y, { ...options, backend: each })),
      );
      expect(gpu.warnings).toEqual([]);
      expect(largestDifference(gpu.meanLoss, cpu.meanLoss)).toBeLessThan(2e-3);
    });
  });
});

test('a saved model predicts probabilities, log-odds or classes', async () => {
  const { x, y } = twoClasses(40, 6, 4);
  const names = [...'abcdef'];
  const saved = saveModel(await lasso(x, y, { family, lambdas: [0.05] }), { names, classes: ['normal', 'tumour'] });
  const model = JSON.parse(JSON.stringify(saved));
  expect(model).toMatchObject({ family, classes: ['normal', 'tumour'] });
  const [chances, odds, classes] = await Promise.all(
    [undefined, 'link', 'class'].map((type) => predict(model, x, { names, type })),
  );
  // With a free intercept, the fitted probabilities add up to the count of ones.
  expect(chances.reduce((sum, chance, i) => sum + chance - y[i], 0)).toBeCloseTo(0, 4);
  expect(
    largestDifference(
      odds,
      chances.map((chance) => Math.log(chance / (1 - chance))),
    ),
  ).toBeLessThan(1e-10);
  expect(classes).toEqual(chances.map(Math.round));
});

test('a covariate that separates the classes is reported, and nothing else is selected', async () => {
  const { x } = twoClasses(30, 8, 6);
  const fit = await lasso(
    x,
    x.map((row) => Number(row[0] > -1)),
    { family, penaltyFactors: [0, 1, 1, 1, 1, 1, 1, 1] },
  );
  expect(fit.coefficients.map(({ indices }) => indices)).toEqual([[0]]);
  expect(fit.warnings).toEqual([expect.stringMatching(/separate the classes/)]);
});

test('screening follows the logistic path', async () => {
  const { x, y } = twoClasses(60, 100, 5);
  const { selected, lambda } = await screen(x, y, { family, keep: 5 });
  expect((await lasso(x, y, { family, lambdas: [lambda] })).coefficients[0].indices).toEqual(
    expect.arrayContaining(selected),
  );
});

test.each([
  [
    (x, y) =>
      lasso(
        x,
        y.map((value) => value + 1),
        { family },
      ),
    /must be 0 or 1, but y\[\d+\] is 2/,
  ],
  [
    (x, y) =>
      lasso(
        x,
        y.map(() => 1),
        { family },
      ),
    /Each class needs at least 2 samples/,
  ],
  [(x, y) => groupLasso(x, y, { family, groups: [1, 1, 2] }), /groups cannot be used with the binomial/],
  [(x, y) => crossValidate(x, y, { measure: 'auc' }), /needs the binomial family/],
  [(x, y) => crossValidate(x, y, { family, measure: 'auc', folds: 20 }), /both classes in every fold/],
])('refuses what a logistic model cannot do, case %#', async (call, message) => {
  const { x, y } = twoClasses(20, 3, 1);
  await expect(call(x, y)).rejects.toThrow(message);
});

describe('sample splitting', () => {
  test("Firth's estimate in a separated 2 × 2 table adds a half to each cell", () => {
    const y = Float64Array.of(0, 0, 0, 0, 0, 1, 1, 1);
    const [{ estimate, statistic }] = firthTests([y.map((value) => value - 3 / 8)], y, 1);
    expect(estimate).toBeCloseTo(Math.log((5.5 * 3.5) / 0.25), 5);
    const fitted = (ones, zeros) => ones * Math.log(ones / (ones + zeros)) + zeros * Math.log(zeros / (ones + zeros));
    expect(statistic ** 2).toBeCloseTo(2 * (fitted(0.5, 5.5) + fitted(3.5, 0.5) - fitted(4, 6)), 8);
  });

  test('separation by noise gives no finding, and separation by a real variable does', async () => {
    const normal = normals(1);
    const y = Array.from({ length: 40 }, (_, i) => i % 2);
    let findings = 0;
    for (let seed = 0; seed < 25; seed++) {
      // Fourteen variables nearly always separate twenty samples.
      const x = y.map(() => Array.from({ length: 30 }, normal));
      findings += (await multiSplit(x, y, { family, selector: 'sis', keep: 14, splits: 4, seed })).findings.length;
    }
    expect(findings).toBe(0);
    const x = y.map((value) => Array.from({ length: 30 }, (_, j) => normal() + (j === 7 ? 9 * value : 0)));
    const result = await multiSplit(x, y, { family, splits: 20, seed: 1 });
    expect(result.findings).toMatchObject([{ variable: 7, standIns: [], sensitivity: null }]);
    expect(result.findings[0].interval.lower).toBeGreaterThan(0);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });
});
