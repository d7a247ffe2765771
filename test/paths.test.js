import fc from 'fast-check';
import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { Design, elasticNet, lasso, ridge } from '../src/index.ts';
import { dense, largestDifference, normals, randomData, realData } from './support/data.js';
import { describeWithData, onEachBackend } from './support/environment.js';
import { pathViolation, stationarity } from './support/optimality.js';

const DEFAULT_TOLERANCE = 1e-4;

const problems = fc.record({
  n: fc.integer({ min: 3, max: 40 }),
  p: fc.integer({ min: 1, max: 90 }),
  seed: fc.nat(),
  alpha: fc.constantFrom(1, 1, 0.6, 0.1, 0),
  intercept: fc.boolean(),
  standardize: fc.boolean(),
  weighted: fc.boolean(),
  factored: fc.boolean(),
  genotypes: fc.boolean(),
});

onEachBackend((backend) => {
  test('fits are optimal on random shapes and options', async () => {
    const property = fc.asyncProperty(problems, async ({ n, p, seed, weighted, factored, genotypes, ...options }) => {
      let { x, y } = randomData(n, p, seed);
      if (genotypes) x = x.map((row) => row.map((value) => Math.abs(Math.round(value)) % 3));
      if (weighted) options.weights = y.map((_, i) => (i % 4 === 3 ? 0 : 1 + (i % 3)));
      if (factored) options.penaltyFactors = x[0].map((_, j) => (j === 1 && n > 8 ? 0 : 0.5 + (j % 3)));
      const fit = await elasticNet(x, y, { ...options, lambdaCount: 20, backend });
      expect(fit.kkt).toBeLessThan(DEFAULT_TOLERANCE);
      if (fit.lambdas[0] > 0) expect(pathViolation(x, y, fit, options)).toBeLessThan(DEFAULT_TOLERANCE);
    });
    await fc.assert(property, { seed: 1, numRuns: backend === 'cpu' ? 600 : 300 });
  });

  test('orthogonal columns are soft-thresholded', async () => {
    const x = [
      [1, 1],
      [1, -1],
      [-1, 1],
      [-1, -1],
    ];
    const y = x.map(([a, b]) => 10 + 3 * a - b);
    const fit = await lasso(x, y, { lambdas: [0.25, 2], backend });
    expect(fit.lambdas).toEqual([2, 0.25]);
    expect(
      largestDifference(
        fit.coefficients.flatMap((each) => dense(each, 2)),
        [1, 0, 2.75, -0.75],
      ),
    ).toBeLessThan(1e-12);
    expect(fit.intercepts[1]).toBeCloseTo(10, 12);
  });

  test.each([lasso, ridge])('λ = 0 is least squares', async (estimator) => {
    const { x, y } = randomData(50, 12, 2);
    const exact = solve(new Matrix(x.map((row) => [1, ...row])), Matrix.columnVector(y)).to1DArray();
    const fit = await estimator(x, y, { lambdas: [0], tolerance: 1e-10, backend });
    expect(largestDifference([fit.intercepts[0], ...dense(fit.coefficients[0], 12)], exact)).toBeLessThan(1e-9);
  });

  test.each([
    {},
    { family: 'binomial' },
    { tolerance: 1e-11 },
    { standardize: false, intercept: false },
    { penaltyFactors: Array.from({ length: 400 }, (_, j) => (j < 2 ? 0 : 10 ** ((j % 5) - 2))) },
    { lambdas: [10, 0.1, 1e-7, 0] },
  ])('an elastic net may hold many times more variables than samples: %#', async (options) => {
    const { x, y: values } = randomData(12, 400, 3);
    const y = options.family ? values.map((_, i) => i % 2) : values;
    const fit = await elasticNet(x, y, {
      alpha: 0.01,
      ...(!options.lambdas && { lambdaCount: 15 }),
      ...options,
      backend,
    });
    expect(fit.coefficients.at(-1).indices.length).toBeGreaterThan(60);
    expect((options.family ? stationarity : pathViolation)(x, y, fit, options)).toBeLessThan(
      options.tolerance ?? DEFAULT_TOLERANCE,
    );
    expect(fit.warnings).toEqual([]);
  });

  test('a change of units changes only the units', async () => {
    const { x, y } = randomData(30, 50, 4);
    // Powers of two, and an offset that the rounded values fit beside, keep the data exactly the same.
    const coarse = x.map((row) => row.map((value) => Math.round(value * 64) / 64));
    const unit = (j) => 2 ** (40 * ((j % 3) - 1));
    const moved = coarse.map((row) => row.map((value, j) => (value + 2 ** 30) * unit(j)));
    const [plain, scaled] = await Promise.all([coarse, moved].map((each) => lasso(each, y, { backend })));
    const restored = dense(scaled.coefficients[60], 50).map((value, j) => value * unit(j));
    expect(largestDifference(restored, dense(plain.coefficients[60], 50))).toBeLessThan(1e-10);
  });

  test('identical columns: the lasso takes the first, the elastic net shares', async () => {
    const data = randomData(30, 40, 5);
    const x = data.x.map((row) => [...row, 7 - 3 * row[0], row[0]]);
    const sparse = await lasso(x, data.y, { backend });
    expect(sparse.identical).toEqual([[0, 40, 41]]);
    expect(sparse.coefficients[50].indices).toContain(0);
    expect(sparse.coefficients.flatMap(({ indices }) => indices.filter((j) => j >= 40))).toEqual([]);
    const shared = dense((await elasticNet(x, data.y, { backend, tolerance: 1e-9 })).coefficients[50], 42);
    expect(largestDifference([shared[41], -3 * shared[40]], [shared[0], shared[0]])).toBeLessThan(1e-8);
  });

  test.each([lasso, ridge])('constant columns and responses are harmless', async (estimator) => {
    const data = randomData(20, 30, 6);
    const design = new Design(data.x.map((row, i) => [...row, i % 2 ? 0.3 : 0.1 + 0.2]));
    const [flat, real] = await estimator(design, [data.y.map(() => 2.5), data.y], { backend, lambdaCount: 10 });
    expect(flat.coefficients).toEqual([{ indices: [], values: [] }]);
    expect(flat.intercepts).toEqual([2.5]);
    expect(flat.warnings).toContain('The response is constant, so the model is empty');
    expect(real.warnings).toEqual(['Constant columns get a zero coefficient: 30']);
    const alone = await estimator(data.x, data.y, { backend, lambdaCount: 10 });
    expect(largestDifference(dense(real.coefficients[9], 31), dense(alone.coefficients[9], 31))).toBeLessThan(1e-9);
    expect(JSON.parse(JSON.stringify([flat, real]))).toEqual([flat, real]);
  });

  test('responses in one call give what they give alone, bit for bit', async () => {
    const { x, y } = randomData(25, 70, 7);
    const normal = normals(8);
    const responses = Array.from({ length: 6 }, () => y.map((value) => value + 2 * normal()));
    const together = await elasticNet(x, responses, { backend, lambdaCount: 25 });
    const alone = await Promise.all(responses.map((each) => elasticNet(x, each, { backend, lambdaCount: 25 })));
    expect(together).toEqual(alone);
  });

  describeWithData('real data', () => {
    test.each([
      ['riboflavin', 1],
      ['breast', 1],
      ['breast', 0.3],
    ])('%s is optimal at α = %d', async (name, alpha) => {
      const { x, y } = realData(name);
      // This response draws in the 265 identical columns of breast.
      const twins = new Design(x).identicalColumns.find((set) => set.length > 200);
      const response = twins ? y.map((value, i) => x[i][twins[9]] + value / 1e4) : y;
      const fit = await elasticNet(x, response, { alpha, backend });
      expect(pathViolation(x, response, fit)).toBeLessThan(DEFAULT_TOLERANCE);
      expect(fit.warnings).toEqual([]);
      if (twins) expect(fit.identical).toContainEqual(twins);
    });
  });
});

test.each([1, 0.3, 0])(
  'a tall design gives the same path whether or not its rows are compressed: α = %d',
  async (alpha) => {
    const { x, y } = randomData(300, 25, 8);
    const dependent = x.map((row) => [...row, 3, row[4] + 0.5 * row[5]]);
    const options = { alpha, weights: y.map((_, i) => i % 4), lambdaCount: 20 };
    // The tighter tolerance rules compression out.
    const [compressed, whole] = await Promise.all(
      [1e-9, 1e-10].map((tolerance) => elasticNet(dependent, y, { ...options, tolerance })),
    );
    expect(pathViolation(dependent, y, compressed, options)).toBeLessThan(1e-9);
    expect(largestDifference(compressed.devianceRatios, whole.devianceRatios)).toBeLessThan(1e-10);
  },
);
