import { expect, test } from 'vitest';
import {
  adaptiveLasso,
  crossValidate,
  lasso,
  mcp,
  predict,
  SCREENING_METHODS,
  scad,
  screen,
  screeningStudy,
} from '../src/index.ts';
import { dense, largestDifference, normals, randomData, realData } from './support/data.js';
import { describeWithData, onEachBackend, onEachGpu } from './support/environment.js';
import { pathViolation, stationarity } from './support/optimality.js';

const { x, y } = randomData(40, 70, 1);
const CONCAVE = [
  ['scad', scad, 3.7],
  ['mcp', mcp, 3],
];

test('on orthogonal columns SCAD and MCP are their thresholding rules', async () => {
  const columns = [1, 2, 3, 4].map((mask) =>
    Array.from({ length: 8 }, (_, i) => (-1) ** [...(i & mask).toString(2)].filter(Number).length),
  );
  const effects = [0.5, 1.5, -2.5, 5];
  const rows = columns[0].map((_, i) => columns.map((column) => column[i]));
  const response = rows.map((row) => row.reduce((sum, value, j) => sum + value * effects[j], 0));
  const at = async (solve) =>
    dense((await solve(rows, response, { lambdas: [1], tolerance: 1e-10 })).coefficients[0], 4);
  expect(largestDifference(await at(scad), [0, 0.5, -(2.7 * 2.5 - 3.7) / 1.7, 5])).toBeLessThan(1e-9);
  expect(largestDifference(await at(mcp), [0, 0.75, -2.25, 5])).toBeLessThan(1e-9);
});

onEachBackend((backend) => {
  test.each(CONCAVE)('%s is stationary, for a number and for two classes', async (_, solve, gamma) => {
    const path = await solve(x, y, { backend, lambdaCount: 25, lambdaMinRatio: 0.05 });
    expect([path.warnings, path.lambdas.length]).toEqual([[], 25]);
    expect(stationarity(x, y, path, { gamma })).toBeLessThan(1e-4);
    const classes = y.map((value, i) => Number(value + 4 * Math.sin(i) > 2));
    const logistic = await solve(x, classes, {
      backend,
      family: 'binomial',
      gamma: 20,
      lambdaCount: 10,
      lambdaMinRatio: 0.3,
    });
    expect(stationarity(x, classes, logistic, { gamma: 20 })).toBeLessThan(1e-4);
  });

  test('the adaptive lasso is the lasso weighted by the minimal ridge', async () => {
    const { ranking, scores } = await screen(x, y, { method: 'mer', keep: 70 });
    const factors = dense({ indices: ranking, values: scores.map((score) => Math.abs(scores[0] / score)) }, 70);
    const path = await adaptiveLasso(x, y, { backend, lambdaCount: 20 });
    const mean = factors.reduce((sum, factor) => sum + factor) / 70;
    const rescaled = { ...path, lambdas: path.lambdas.map((lambda) => lambda * mean) };
    expect(pathViolation(x, y, rescaled, { penaltyFactors: factors })).toBeLessThan(1e-6);
  });
});

describeWithData('on riboflavin', () => {
  test.each(CONCAVE)('%s is stationary to a tight tolerance', async (_, solve, gamma) => {
    const data = realData('riboflavin');
    expect(stationarity(data.x, data.y, await solve(data.x, data.y, { tolerance: 1e-8 }), { gamma })).toBeLessThan(
      1e-8,
    );
  });
});

test('cross-validating the adaptive lasso keeps held-out rows out of its weights', async () => {
  const folds = y.map((_, i) => i % 2);
  const { meanLoss } = await crossValidate(x, y, { penalty: 'adaptive', folds, lambdas: [0.05] });
  let loss = 0;
  for (const fold of [0, 1]) {
    const [train, held] = [false, true].map(
      (wanted) => (values) => values.filter((_, i) => (folds[i] === fold) === wanted),
    );
    const predictions = await predict(await adaptiveLasso(train(x), train(y), { lambdas: [0.05] }), held(x));
    loss += predictions.reduce((sum, value, i) => sum + (value - held(y)[i]) ** 2, 0) / 40;
  }
  expect(meanLoss[0]).toBeCloseTo(loss, 8);
});

test('iterative SIS finds a variable that is uncorrelated with the response', async () => {
  const normal = normals(3);
  const rows = Array.from({ length: 80 }, () => {
    const hidden = normal();
    return Array.from({ length: 600 }, (_, j) => (j === 3 ? hidden : (hidden + normal()) / Math.SQRT2));
  });
  const response = rows.map(([a, b, c, d]) => 5 * (a + b + c) - (15 * d) / Math.SQRT2 + normal());
  const [once, iterated] = await Promise.all(
    ['sis', 'isis'].map((method) => screen(rows, response, { method, keep: 30 })),
  );
  expect(once.selected).not.toContain(3);
  expect(iterated.selected).toEqual(expect.arrayContaining([0, 1, 2, 3]));
  expect(new Set(iterated.selected).size).toBe(30);
});

test('without γ in play, the concave penalties are the lasso', async () => {
  const [plain, wide] = await Promise.all([
    lasso(x, y, { lambdas: [0.2] }),
    scad(x, y, { lambdas: [0.2], gamma: 1e12 }),
  ]);
  expect(largestDifference(dense(wide.coefficients[0], 70), dense(plain.coefficients[0], 70))).toBeLessThan(1e-9);
  await expect(crossValidate(x, y, { penalty: 'scad', alpha: 0.5 })).rejects.toThrow(/alpha must be 1/);
});

onEachGpu((backend) => {
  test('the further methods score in the study as they do on the CPU', async () => {
    const options = {
      methods: SCREENING_METHODS.slice(5),
      p: [60],
      snr: [8],
      s0: [3],
      corr: ['norm'],
      limits: [0.3],
      runs: 3,
      seed: 1,
    };
    const [cpu, gpu] = await Promise.all(
      ['cpu', backend].map((each) => screeningStudy(x, { ...options, backend: each })),
    );
    const scores = ({ byDataset }) => byDataset[0].methods.map(({ performance }) => performance[0].performance);
    expect(gpu.warnings).toEqual([]);
    expect(Math.min(...scores(cpu))).toBeGreaterThan(70);
    expect(largestDifference(scores(gpu), scores(cpu))).toBeLessThan(0.5);
  });
});
