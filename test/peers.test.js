import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { elasticNet, ridge, screen } from '../src/index.ts';
import { dense, largestDifference, referenceCases } from './support/data.js';
import { describeWithData, onEachBackend } from './support/environment.js';
import { objective } from './support/optimality.js';

// The references are good to about 2e-8, so 1e-6 leaves their own error no say.
const AGREEMENT = 1e-6;
const tolerance = 1e-9;

function expectPath(fit, expected, p) {
  expect(largestDifference(fit.lambdas, expected.lambda) / expected.lambda[0]).toBeLessThan(1e-9);
  for (const { index, intercept, coefficients } of expected.points) {
    expect(largestDifference(dense(fit.coefficients[index], p), dense(coefficients, p))).toBeLessThan(AGREEMENT);
    expect(Math.abs(fit.intercepts[index] - intercept)).toBeLessThan(AGREEMENT);
  }
  // At the first λ a variable is exactly on its threshold, and glmnet's rounding decides.
  expect(fit.coefficients.slice(1).map(({ indices }) => indices.length)).toEqual(expected.nonzero.slice(1));
  expect(fit.kkt).toBeLessThan(tolerance);
}

onEachBackend((backend) => {
  describe('glmnet on simulated data', () => {
    const { data, cases } = JSON.parse(readFileSync(new URL('fixtures/glmnet.json', import.meta.url)));
    test.each(cases)('$id', async ({ data: name, options, expected }) => {
      const { x, y } = data[name];
      const fit = await elasticNet(x, y, { ...options, backend, tolerance });
      expectPath(fit, expected, x[0].length);
      expect(fit.backend).toBe(backend);
    });
  });

  describeWithData('R on real data', () => {
    test('Gaussian paths', async () => {
      for (const { x, y, options, expected } of referenceCases('gaussian-path')) {
        const { alpha, standardize, intercept, lambdaMinRatio } = options;
        const given = { weights: options.weights ?? undefined, penaltyFactors: options.penaltyFactor ?? undefined };
        const fit = await elasticNet(x, y, {
          alpha,
          standardize,
          intercept,
          lambdaMinRatio,
          ...given,
          backend,
          tolerance,
        });
        expectPath(fit, expected, x[0].length);
        expect(largestDifference(fit.devianceRatios, expected.devianceRatio)).toBeLessThan(AGREEMENT);
        expect(fit.warnings).toEqual([]);
      }
    });

    test('ridge, and the ridge and SIS rankings', async () => {
      for (const { x, y, expected } of referenceCases('ridge-screening')) {
        const { yScale } = objective(x, y);
        for (const { lambda, intercept, coefficients } of expected.fits) {
          const fit = await ridge(x, y, { lambdas: [lambda * yScale], backend, tolerance });
          expect(largestDifference(dense(fit.coefficients[0], x[0].length), coefficients)).toBeLessThan(1e-9);
          expect(Math.abs(fit.intercepts[0] - intercept)).toBeLessThan(AGREEMENT);
        }
        for (const [method, { order, scores }] of [
          ['mer', expected.ridgeRanking],
          ['sis', expected.sisRanking],
        ]) {
          const result = await screen(x, y, { method, keep: order.length, backend, tolerance });
          expect(result.ranking).toEqual(order);
          expect(largestDifference(result.scores, scores)).toBeLessThan(1e-9);
          expect(result.warnings).toEqual([]);
          if (method === 'mer') expect(result.lambda / yScale).toBeCloseTo(expected.smallestNonzeroEigenvalue, 6);
        }
      }
    });
  });
});
