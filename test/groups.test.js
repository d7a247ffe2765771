import fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupLasso, lasso, predict } from '../src/index.ts';
import { dense, largestDifference, randomData, referenceCases } from './support/data.js';
import { describeWithData, onEachBackend } from './support/environment.js';
import { groupViolation } from './support/optimality.js';

onEachBackend((backend) => {
  test('fits are optimal for random shapes and groups', async () => {
    const problems = fc.record({
      n: fc.integer({ min: 4, max: 30 }),
      groups: fc.array(fc.integer({ min: 0, max: 14 }), { minLength: 2, maxLength: 50, size: 'max' }),
      seed: fc.nat(),
      genotypes: fc.boolean(),
      covariate: fc.boolean(),
    });
    const property = fc.asyncProperty(problems, async ({ n, groups: drawn, seed, genotypes, covariate }) => {
      const data = randomData(n, drawn.length, seed);
      const x = genotypes ? data.x.map((row) => row.map((value) => Math.abs(Math.round(value)) % 3)) : data.x;
      const groups = covariate ? drawn.with(1, null) : drawn;
      const fit = await groupLasso(x, data.y, { groups, lambdaCount: 8, backend });
      expect(fit.kkt).toBeLessThan(1e-4);
      if (fit.lambdas[0] > 0) expect(groupViolation(x, data.y, groups, fit)).toBeLessThan(1e-4);
    });
    await fc.assert(property, { seed: 2, numRuns: backend === 'cpu' ? 200 : 60 });
  });

  const { x, y } = randomData(30, 40, 1);
  const tight = { backend, tolerance: 1e-10, lambdaCount: 12 };

  test('groups of one are the lasso', async () => {
    const grouped = await groupLasso(x, y, { ...tight, groups: [...x[0].keys()] });
    const plain = await lasso(x, y, { lambdas: grouped.lambdas, tolerance: 1e-10 });
    expect(largestDifference(dense(grouped.coefficients[11], 40), dense(plain.coefficients[11], 40))).toBeLessThan(
      1e-9,
    );
  });

  test('a factor gives the same fit however it is coded, and permuting columns only permutes it', async () => {
    const response = y.map((value, i) => value + 4 * (i % 3));
    const indicators = (levels) => x.map((row, i) => [...row, ...levels.map((level) => +(i % 3 === level))]);
    const labels = (extra) => [...x[0].map((_, j) => `set ${j % 9}`), ...Array(extra).fill('factor')];
    const [full, reduced] = [indicators([0, 1, 2, 3]), indicators([1, 2])];
    const fit = await groupLasso(full, response, { ...tight, groups: labels(4) });
    const other = await groupLasso(reduced, response, { ...tight, groups: labels(2) });
    const at = { lambda: fit.lambdas[8] };
    expect(fit.selectedGroups[8]).toContain('factor');
    expect(largestDifference(await predict(fit, full, at), await predict(other, reduced, at))).toBeLessThan(1e-8);
    const reversed = await groupLasso(
      full.map((row) => row.toReversed()),
      response,
      { ...tight, groups: labels(4).reverse() },
    );
    expect(
      largestDifference(dense(reversed.coefficients[8], 44).reverse(), dense(fit.coefficients[8], 44)),
    ).toBeLessThan(1e-8);
  });

  test('a weight of 2 is a repeated sample', async () => {
    const groups = x[0].map((_, j) => j >> 2);
    const weighted = await groupLasso(x, y, { ...tight, groups, weights: y.map((_, i) => (i < 5 ? 2 : 1)) });
    const repeated = await groupLasso([...x, ...x.slice(0, 5)], [...y, ...y.slice(0, 5)], { ...tight, groups });
    expect(largestDifference(dense(weighted.coefficients[11], 40), dense(repeated.coefficients[11], 40))).toBeLessThan(
      1e-8,
    );
  });

  describeWithData('grpreg on real data', () => {
    test('paths match', async () => {
      for (const { x, y, options, expected } of referenceCases('group-lasso').filter(
        ({ peer }) => peer.package === 'grpreg',
      )) {
        const groups = options.groups.map((label) => (label < 0 ? null : label));
        const fit = await groupLasso(x, y, {
          groups,
          groupWeights: options.groupWeights ?? undefined,
          backend,
          tolerance: 1e-9,
        });
        // grpreg may add 1e-5 to its first λ.
        expect(largestDifference(fit.lambdas.slice(1), expected.lambda.slice(1))).toBeLessThan(1e-10);
        for (const { index, intercept, coefficients, activeGroups } of expected.points) {
          expect(
            largestDifference(dense(fit.coefficients[index], groups.length), dense(coefficients, groups.length)),
          ).toBeLessThan(1e-6);
          expect(Math.abs(fit.intercepts[index] - intercept)).toBeLessThan(1e-6);
          expect(fit.selectedGroups[index].toSorted((a, b) => a - b)).toEqual(activeGroups);
        }
        expect(fit.warnings).toEqual([]);
      }
    });
  });
});
