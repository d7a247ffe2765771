import { inverse, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { Design, debiasedLasso, lasso, nodewiseLasso, ridgeProjection } from '../src/index.ts';
import { falseDiscovery, holm } from '../src/inference/adjust.ts';
import { twoSidedP } from '../src/inference/distributions.ts';
import { dense, largestDifference, normals, randomData, referenceCases } from './support/data.js';
import { describeWithData, onEachBackend } from './support/environment.js';

test("Holm's and Benjamini and Yekutieli's adjustments", () => {
  const raw = [0.04, 0.01, null, 0.03];
  expect(largestDifference(holm(raw), [0.06, 0.03, null, 0.06])).toBeLessThan(1e-15);
  expect(
    largestDifference(
      falseDiscovery(raw),
      [0.04, 0.03, 0, 0.04].map((value) => (value * 11) / 6),
    ),
  ).toBeLessThan(1e-15);
});

describeWithData("hdi's results", () => {
  test.each([0, 1])('debiased lasso %i', async (index) => {
    const { x, y, options, expected } = referenceCases('debiased-lasso')[index];
    const nodewise = await nodewiseLasso(x, { nodewiseLambda: options.nodewiseLambda, tolerance: 1e-9 });
    expect(nodewise.coefficients.map(({ indices }) => indices.length)).toEqual(expected.nodewiseNonzero);
    const result = await debiasedLasso(x, y, { nodewise, lambda: options.initialLambda, tolerance: 1e-9 });
    const [lower, upper] = ['lower', 'upper'].map((side) =>
      result.unadjustedIntervals.map((interval) => interval[side]),
    );
    const ours = { ...result, pValues: result.rawPValues, adjustedPValues: result.pValues, lower, upper };
    expect(result.sigma).toBeCloseTo(options.sigma, 8);
    for (const key of ['estimates', 'standardErrors', 'robustStandardErrors', 'lower', 'upper'])
      expect(largestDifference(ours[key], expected[key])).toBeLessThan(1e-6);
    for (const key of ['pValues', 'adjustedPValues'])
      expect(largestDifference(ours[key].map(Math.log), expected[key].map(Math.log))).toBeLessThan(1e-6);
    expect(result.findings).toHaveLength(3);
  });
});

const { x, y } = randomData(40, 50, 1);

onEachBackend((backend) => {
  test('the nodewise batch is each column on the others', async () => {
    const z = new Matrix(x)
      .subMatrix(0, 23, 0, 11)
      .center('column')
      .scale('column')
      .mul(Math.sqrt(24 / 23))
      .to2DArray();
    const { coefficients, warnings } = await nodewiseLasso(z, { nodewiseLambda: 0.1, backend });
    const alone = await lasso(
      z.map((row) => row.with(4, 0)),
      z.map((row) => row[4]),
      { lambdas: [0.1] },
    );
    expect(warnings).toEqual([]);
    expect(largestDifference(dense(coefficients[4], 12), dense(alone.coefficients[0], 12))).toBeLessThan(1e-10);
  });

  test('the ridge projection follows its formulas', async () => {
    const result = await ridgeProjection(x, y, { lambda: 0.3, sigma: 1.5, backend });
    const scales = new Matrix(x).standardDeviation('column', { unbiased: false });
    const z = new Matrix(x).center('column').divRowVector(scales);
    const estimator = inverse(z.transpose().mmul(z).add(Matrix.eye(50))).mmul(z.transpose());
    const projection = estimator.mmul(z).to2DArray();
    const ridge = estimator.mmul(Matrix.columnVector(y)).to1DArray();
    const first = dense((await lasso(x, y, { lambdas: [0.3] })).coefficients[0], 50).map(
      (value, j) => value * scales[j],
    );
    const expected = projection.map((row, j) => {
      const corrected = row.reduce((sum, entry, k) => sum - (k === j ? 0 : entry * first[k]), ridge[j]);
      const bound = 1.5 * (Math.log(50) / 40) ** 0.45 * Math.max(...row.with(j, 0).map(Math.abs));
      const error = 1.5 * Math.hypot(...estimator.getRow(j));
      return [corrected / row[j] / scales[j], twoSidedP(Math.max(0, Math.abs(corrected) - bound) / error)];
    });
    expect(
      largestDifference(
        result.estimates.flatMap((estimate, j) => [estimate, result.rawPValues[j]]),
        expected.flat(),
      ),
    ).toBeLessThan(1e-8);
  });
});

describe.each([
  ['debiasedLasso', debiasedLasso],
  ['ridgeProjection', ridgeProjection],
])('%s', (_, infer) => {
  test('a finding names its identical columns, and covariates are not tested', async () => {
    const tall = randomData(150, 30, 2);
    const result = await infer(
      tall.x.map((row) => [...row, -row[1], 7]),
      tall.y,
      { covariates: [0], seed: 1 },
    );
    expect(result.findings.map(({ variable, standIns }) => [variable, ...standIns])).toEqual([[1, 30], [2]]);
    expect([0, 30, 31].map((j) => result.pValues[j])).toEqual([null, null, null]);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });

  test('intervals cover, and errors are rare, over many responses', async () => {
    const normal = normals(4);
    const wide = Array.from({ length: 80 }, () => Array.from({ length: 100 }, normal));
    const responses = Array.from({ length: 40 }, () => wide.map((row) => 2 * row[0] + normal()));
    const results = await infer(wide, responses, { seed: 1, standIns: false });
    const covered = results.flatMap((each) =>
      each.unadjustedIntervals.map(({ lower, upper }, j) => lower < (j ? 0 : 2) && (j ? 0 : 2) < upper),
    );
    expect(covered.filter(Boolean).length / covered.length).toBeGreaterThan(0.93);
    expect(results.filter(({ findings }) => findings.some(({ variable }) => variable > 0)).length).toBeLessThanOrEqual(
      4,
    );
    expect(results.filter(({ findings }) => findings[0]?.variable === 0).length).toBeGreaterThan(30);
  });
});

test('nodewise regressions can be saved and reused, but only on their own design', async () => {
  const design = new Design(x);
  const nodewise = JSON.parse(JSON.stringify(await nodewiseLasso(design, { seed: 2 })));
  expect(await debiasedLasso(design, y, { nodewise, seed: 2 })).toEqual(await debiasedLasso(x, y, { seed: 2 }));
  await expect(debiasedLasso(randomData(40, 50, 2).x, y, { nodewise })).rejects.toThrow(/same design/);
});
