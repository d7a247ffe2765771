import fc from 'fast-check';
import { expect, test } from 'vitest';
import { elasticNet, lasso, screen } from '../src/index.ts';
import { normals, randomData } from './support/data.js';
import { onEachBackend, onEachGpu } from './support/environment.js';
import { pathViolation } from './support/optimality.js';

const TOLERANCE = 1e-4;
const base = randomData(21, 35, 1);
const mapCells = (change) => base.x.map((row, i) => row.map((value, j) => change(value, i, j)));
const genotypes = mapCells((value, _, j) => (j % 7 === 6 ? null : Math.abs(Math.round(value)) % 3)).map((row) =>
  row.map((value, j) => value ?? 2 - row[j - 6]),
);
const normal = normals(2);

const CASES = {
  'scales from 1e-12 to 1e12': { ...base, x: mapCells((value, _, j) => value * 10 ** (((7 * j) % 25) - 12)) },
  'a tiny response': { ...base, y: base.y.map((value) => 1e-12 * value) },
  'a huge response': { ...base, y: base.y.map((value) => 1e12 * value) },
  'genes that are nonzero in one sample': {
    x: mapCells((value, i, j) => (j < 5 ? value : 5 * Number(i === j % 21))),
    y: base.y.with(7, 40),
  },
  'genotypes with exact ties': { x: genotypes, y: genotypes.map((row) => row[0] + row[1] - row[2]) },
  'duplicate rows and columns': {
    x: [...base.x, ...base.x].map((row) => [...row, ...row.slice(0, 9)]),
    y: [...base.y, ...base.y.map((value) => value + normal())],
  },
  'p = 1': randomData(12, 1, 3),
  'n = 3': randomData(3, 20, 4),
  'n > p': randomData(90, 7, 5),
  'a response with no noise': { ...base, y: base.x.map((row) => 2 + row[0] - 3 * row[4]) },
};

function correlation(a, b) {
  const [u, v] = [a, b].map((values) => {
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.map((value) => value - mean);
  });
  return u.reduce((sum, value, i) => sum + value * v[i], 0) / Math.hypot(...u) / Math.hypot(...v);
}

async function expectRightScreen(x, y, backend, truth = x) {
  const exact = truth[0].map((_, j) =>
    Math.abs(
      correlation(
        truth.map((row) => row[j]),
        y,
      ),
    ),
  );
  const { ranking, scores } = await screen(x, y, { method: 'sis', keep: Math.min(5, exact.length), backend });
  const best = exact.toSorted((a, b) => b - a);
  // Scores are f64. The GPU chooses in f32, so it may swap near-ties.
  for (const [rank, j] of ranking.entries()) {
    expect(Math.abs(scores[rank])).toBeCloseTo(exact[j], 9);
    expect(exact[j]).toBeCloseTo(best[rank], 5);
  }
}

onEachBackend((backend) => {
  test.each(Object.entries(CASES))('%s', async (_, { x, y }) => {
    for (const alpha of [1, 0.5]) {
      const fit = await elasticNet(x, y, { alpha, lambdaCount: 15, backend });
      expect(fit.backend).toBe(backend);
      expect(fit.coefficients.at(-1).indices.length).toBeGreaterThan(0);
      expect(pathViolation(x, y, fit)).toBeLessThan(TOLERANCE);
    }
    await expectRightScreen(x, y, backend);
  });

  test('columns near 1e9 with a small spread', async () => {
    // Multiples of 2⁻²⁰ survive the shift exactly, so the fit must be optimal for the unshifted columns.
    const small = mapCells((value) => Math.round(value * 2 ** 10) / 2 ** 20);
    const x = small.map((row) => row.map((value) => value + 1e9));
    const fit = await lasso(x, base.y, { lambdaCount: 15, backend });
    const intercepts = fit.intercepts.map(
      (value, k) => value + 1e9 * fit.coefficients[k].values.reduce((a, b) => a + b, 0),
    );
    const unshifted = await lasso(small, base.y, { lambdaCount: 15, backend });
    expect(pathViolation(small, base.y, { ...fit, intercepts: unshifted.intercepts })).toBeLessThan(TOLERANCE);
    // The intercepts are near 1e12, where doubles are 1e-4 apart.
    for (const [k, value] of intercepts.entries()) expect(value).toBeCloseTo(unshifted.intercepts[k], 1);
    await expectRightScreen(x, base.y, backend, small);
  });
});

/** Sizes on both sides of a quad, a row of padding, a workgroup and a tile. */
const size = (least, most, edges) => fc.oneof(fc.integer({ min: least, max: most }), fc.constantFrom(...edges));
const problems = fc.record({
  n: size(3, 40, [3, 4, 7, 8, 9, 31, 33, 65]),
  p: size(1, 150, [1, 2, 63, 65, 127, 128, 129, 257]),
  seed: fc.nat(),
  alpha: fc.constantFrom(1, 0.6, 0.1),
  responses: fc.constantFrom(1, 6),
  weighted: fc.boolean(),
  intercept: fc.boolean(),
  standardize: fc.boolean(),
});

/** At the last λ. Unlike coefficients, they are unique. */
function fittedValues(x, { intercepts, coefficients }) {
  const { indices, values } = coefficients.at(-1);
  return x.map((row) => indices.reduce((sum, j, k) => sum + values[k] * row[j], intercepts.at(-1)));
}

onEachGpu((backend) =>
  test('on random shapes both backends are optimal, and agree', () =>
    fc.assert(
      fc.asyncProperty(problems, async ({ n, p, seed, responses, weighted, ...model }) => {
        const { x, y } = randomData(n, p, seed);
        const ys = Array.from({ length: responses }, (_, k) => y.map((value, i) => value + k * x[i][k % p]));
        const options = { ...model, weights: weighted ? y.map((_, i) => 1 + (i % 3)) : undefined };
        const [cpu, gpu] = await Promise.all(
          ['cpu', backend].map((each) =>
            elasticNet(x, ys, { ...options, lambdaCount: 5, lambdaMinRatio: 0.05, backend: each }),
          ),
        );
        for (const [k, response] of ys.entries()) {
          for (const fit of [cpu[k], gpu[k]]) expect(pathViolation(x, response, fit, options)).toBeLessThan(TOLERANCE);
          const [a, b] = [cpu[k], gpu[k]].map((fit) => fittedValues(x, fit));
          // Two fits that are each within the tolerance differ by about that share of the response.
          expect(Math.hypot(...a.map((value, i) => value - b[i]))).toBeLessThan(
            10 * TOLERANCE * Math.hypot(...response),
          );
        }
        await expectRightScreen(x, y, backend);
      }),
      { seed: 1, numRuns: 40 },
    )),
);
