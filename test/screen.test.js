import { EigenvalueDecomposition, Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { elasticNet, SCREENING_METHODS, screen, simulateExpression } from '../src/index.ts';
import { dense, largestDifference, randomData } from './support/data.js';
import { onEachBackend } from './support/environment.js';
import { objective } from './support/optimality.js';

function standardised(x) {
  const columns = new Matrix(x).center('column');
  return columns.divRowVector(columns.standardDeviation('column', { unbiased: false }));
}

function expectRanking(result, scores, keep) {
  const order = [...scores.keys()].sort((a, b) => Math.abs(scores[b]) - Math.abs(scores[a])).slice(0, keep);
  expect(result.ranking).toEqual(order);
  expect(result.selected).toEqual(order.toSorted((a, b) => a - b));
  expect(
    largestDifference(
      result.scores,
      order.map((j) => scores[j]),
    ),
  ).toBeLessThan(1e-8);
}

onEachBackend((backend) => {
  const wide = randomData(24, 80, 1);

  test('sis ranks by correlation', async () => {
    const { x, y } = wide;
    const correlations = standardised(x)
      .transpose()
      .mmul(standardised(y.map((value) => [value])))
      .div(24);
    expectRanking(await screen(x, y, { method: 'sis', backend }), correlations.to1DArray(), 12);
  });

  test.each([
    ['wide', wide],
    ['tall', randomData(40, 11, 2)],
    ['repeated samples', { x: [...wide.x, wide.x[0], wide.x[5]], y: [...wide.y, 1, 2] }],
  ])('mer ranks by ridge at the smallest nonzero eigenvalue: %s', async (_, { x, y }) => {
    const z = standardised(x);
    const gram = z.transpose().mmul(z);
    const smallest = new EigenvalueDecomposition(gram, { assumeSymmetric: true }).realEigenvalues.find(
      (value) => value > 1e-8,
    );
    const beta = solve(Matrix.eye(z.columns).mul(smallest).add(gram), z.transpose().mmul(Matrix.columnVector(y)));
    expectRanking(await screen(x, y, { method: 'mer', keep: 10, backend }), beta.to1DArray(), 10);
  });

  test.each([
    ['lasso', 1],
    ['lenet', 0.6],
    ['henet', 0.3],
  ])('%s ranks the first model that is large enough', async (method, alpha) => {
    const { x, y } = wide;
    const path = await elasticNet(x, y, { alpha, backend: 'cpu' });
    const step = path.coefficients.findIndex(({ indices }) => indices.length >= 9);
    const { norms } = objective(x, y);
    const result = await screen(x, y, { method, keep: 9, backend });
    expectRanking(
      result,
      dense(path.coefficients[step], 80).map((value, j) => value * norms[j]),
      9,
    );
    expect(result.lambda).toBeCloseTo(path.lambdas[step], 10);
  });

  test('a lasso that cannot keep as many as asked says so', async () => {
    const result = await screen(wide.x, wide.y, { keep: 60, backend });
    expect(result.ranking.length).toBeLessThan(24);
    expect(result.warnings).toEqual([expect.stringMatching(/fewer than the 60 asked for/)]);
  });

  test.each(SCREENING_METHODS)(
    '%s finds planted genes, names twins, and keeps nothing for a constant',
    async (method) => {
      const data = simulateExpression({ n: 60, p: 200, actives: 3, snr: 8 });
      const [first] = data.truth;
      const x = data.x.map((row) => [...row, 1 - 2 * row[first], 4]);
      const [flat, real] = await screen(x, [data.y.map(() => 1), data.y], { method, backend });
      expect(real.selected).toEqual(expect.arrayContaining(data.truth));
      expect(real.identical).toEqual([[first, 200]]);
      const sharesWeight = ['lenet', 'henet', 'mer', 'sis'].includes(method);
      expect(real.ranking.indexOf(200)).toBe(sharesWeight ? real.ranking.indexOf(first) + 1 : -1);
      expect(flat.selected).toEqual([]);
    },
  );
});
