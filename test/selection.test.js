import { readFileSync } from 'node:fs';
import { Matrix, solve } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { Design, lasso, mirrorStudy, predict, selectModel } from '../src/index.ts';
import { nullExcess } from '../src/selection/signal-plus-noise.ts';
import { dense, largestDifference, normals, randomData, realData } from './support/data.js';
import { describeWithData, onEachBackend, onEachGpu, SHARED } from './support/environment.js';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe('signal plus noise', () => {
  test('worked values', async () => {
    const excess = (size, threshold) => nullExcess({ starts: [0, size] }, 1)(threshold / Math.sqrt(size));
    expect(excess(1, 2)).toBeCloseTo(0.215964, 6);
    expect(excess(2, 2)).toBeCloseTo(4 * Math.exp(-2), 12);
    const { curves, selected, coefficients } = await selectModel(null, [3, -2, 1, 0], { sigma: 1 });
    expect(largestDifference(curves.cp, [2.5, 0.75, 0.25])).toBeLessThan(1e-12);
    expect(largestDifference(curves.mirror, [2.553182, 1.181928, 1.217883])).toBeLessThan(1e-6);
    expect(largestDifference(curves.aic, [14, 7, 5])).toBeLessThan(1e-12);
    expect(largestDifference(curves.ebic, [14, 5 + 3 * Math.log(4), 1 + 2 * Math.log(4 * 6)])).toBeLessThan(1e-12);
    expect([selected, coefficients.values]).toEqual([[0], [3]]);
  });

  test('estimates σ, and keeps whole groups', async () => {
    const normal = normals(1);
    const groups = Array.from({ length: 6000 }, (_, j) => `g${j % 1000}`);
    const y = groups.map((group) => 3 * normal() + (['g4', 'g77'].includes(group) ? 15 : 0));
    const result = await selectModel(null, y, { groups });
    expect(result.sigma / 3).toBeCloseTo(1, 1);
    expect(result.selectedGroups).toEqual(expect.arrayContaining(['g4', 'g77']));
    expect(result.selected).toHaveLength(6 * result.selectedGroups.length);
    expect(result.selectedGroups.length).toBeLessThan(6);
    expect((await selectModel(null, y, { groups, criterion: 'cp' })).selectedGroups.length).toBeGreaterThan(30);
  });

  test('a signal without noise gives finite numbers', async () => {
    const result = await selectModel(null, [0, 0, 5, 0, 0, 0]);
    expect(result.selected).toEqual([2]);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });
});

describe('mirrorStudy', () => {
  const small = { blocks: 30, runs: 700, seed: 1, groupSizes: [4, 1] };

  test('has the exact values at both ends, for any parameters, on any threads', async () => {
    const options = { ...small, activities: [1, 0], shares: [1, 3], scale: 2, sigma: 0.5 };
    const result = await mirrorStudy({ ...options, threads: 1 });
    expect(await mirrorStudy({ ...options, threads: 3 })).toEqual(result);
    for (const { predictionError, cp } of result.byGroupSize) {
      // A quarter of the coefficients have variance 2·2². Each tolerance is about four standard errors.
      expect(Math.abs(predictionError[0] - 2)).toBeLessThan(0.12);
      expect(Math.abs(predictionError.at(-1) - 0.25)).toBeLessThan(0.0025);
      expect(cp.at(-1)).toBeCloseTo(0.25, 12);
    }
  });

  describeWithData('the reference curves', () => {
    test('match within Monte Carlo error, and corrected Cp is within 1.1× of the best', async () => {
      const { byGroupSize, runs } = await mirrorStudy({ seed: 1 });
      const [, ...lines] = readFileSync(new URL('reference/mirror_curves.csv', SHARED), 'utf8').trim().split('\n');
      for (const line of lines) {
        const [groupSize, curve, statistic, ...numbers] = line.split(',');
        const [size, estimate, error, deviation] = numbers.map(Number);
        const {
          sizes,
          predictionError: pe,
          cp,
          oracle,
          correctedCp,
        } = byGroupSize.find((each) => each.groupSize === Number(groupSize));
        const midline = pe.map((value, k) => (value + cp[k]) / 2);
        const values = { pe, cp, oracle, cp_null: correctedCp, midline, gap: midline.map((value, k) => value - cp[k]) }[
          curve
        ];
        const least = Math.min(...values.slice(0, sizes.indexOf(2500) + 1));
        // The file has five decimals.
        const allowed = 4 * Math.sqrt(error ** 2 + deviation ** 2 / runs) + 1e-5;
        if (statistic === 'value') expect(Math.abs(values[sizes.indexOf(size)] - estimate), line).toBeLessThan(allowed);
        if (statistic === 'min') expect(Math.abs(least - estimate), line).toBeLessThan(allowed);
      }
      for (const { choices } of byGroupSize) expect(choices.correctedCp.lossRatio).toBeLessThan(1.1);
      expect(byGroupSize[3].choices.cp.lossRatio).toBeGreaterThan(5);
    });
  });
});

test("a tall design's corrected curve is the same whether or not its rows are compressed", async () => {
  const { x, y } = randomData(300, 25, 8);
  const dependent = x.map((row) => [...row, 3, row[4] + 0.5 * row[5]]);
  // The tighter tolerance rules compression out.
  const [compressed, whole] = await Promise.all(
    [1e-9, 1e-10].map((tolerance) => selectModel(dependent, y, { tolerance, seed: 1 })),
  );
  expect(largestDifference(compressed.curves.mirror, whole.curves.mirror)).toBeLessThan(1e-9);
});

test('on an orthogonal design, the bootstrap finds the excess that theory gives', async () => {
  const n = 128;
  const sign = (bits) => (bits.toString(2).replaceAll('0', '').length % 2 ? -1 : 1);
  const x = Array.from({ length: n }, (_, i) => Array.from({ length: 60 }, (_, j) => sign(i & (j + 1))));
  // With σ far above the data's spread, the bootstrap's centre is the empty model.
  const y = Array.from({ length: n }, normals(2)).map((value) => 0.9 * value);
  const { curves } = await selectModel(x, y, { sigma: 1.5, draws: 3000, seed: 1, backend: 'cpu' });
  for (const step of [0, 10, 30]) {
    const threshold = (curves.lambdas[step] * Math.sqrt(n)) / 1.5;
    const expected = (60 * 2 * threshold * Math.exp(-(threshold ** 2) / 2)) / Math.sqrt(2 * Math.PI);
    // One draw's standard deviation is at most √(2·60) ≈ 11, so this is four standard errors.
    expect(Math.abs(((curves.mirror[step] - curves.cp[step]) * n) / (2 * 1.5 ** 2) - expected)).toBeLessThan(0.8);
  }
});

onEachBackend((backend) => {
  const { x, y } = randomData(40, 90, 3);

  test('the chosen model is least squares, and each criterion is its formula', async () => {
    const result = await selectModel(x, y, { criterion: 'bic', sigma: 1.2, backend });
    const { selected, curves, index } = result;
    const exact = solve(
      new Matrix(x.map((row) => [1, ...selected.map((j) => row[j])])),
      Matrix.columnVector(y),
    ).to1DArray();
    expect(largestDifference([result.intercept, ...result.coefficients.values], exact)).toBeLessThan(1e-10);
    expect((await lasso(x, y, { lambdas: [result.lambda] })).coefficients[0].indices).toEqual(selected);
    const squares = 40 * mean((await predict(result, x)).map((value, i) => (value - y[i]) ** 2));
    const df = selected.length + 1;
    expect(curves.cp[index]).toBeCloseTo(squares / 40 + (2 * df * 1.44) / 40 - 1.44, 10);
    expect(curves.bic[index]).toBeCloseTo(squares / 1.44 + Math.log(40) * df, 10);
    expect(curves.bic[index]).toBe(Math.min(...curves.bic));
    expect(Math.max(...curves.sizes)).toBeLessThanOrEqual(20);
    expect(result).toMatchObject({ backend, seed: null, sigmaEstimated: false, warnings: [] });
  });

  test('defaults find the signal, keep covariates, and estimate σ', async () => {
    const penaltyFactors = x[0].map((_, j) => +(j !== 50));
    const result = await selectModel(x, y, { penaltyFactors, draws: 10, seed: 1, backend });
    expect(result.selected).toEqual(expect.arrayContaining([1, 2, 50]));
    expect(Math.abs(Math.log(result.sigma))).toBeLessThan(0.4);
    expect(result.warnings).toEqual([]);
  });

  test('groups are chosen whole', async () => {
    const groups = x[0].map((_, j) => Math.floor(j / 3));
    const result = await selectModel(x, y, { groups, draws: 10, seed: 1, backend });
    expect(result.selectedGroups).toContain(0);
    expect(result.selected).toEqual(result.selectedGroups.flatMap((g) => [3 * g, 3 * g + 1, 3 * g + 2]));
    expect(result.warnings).toEqual([]);
  });

  test('a response without noise, or without variation, is handled', async () => {
    const exact = await selectModel(
      x,
      x.map((row) => 2 * row[4] - row[9]),
      { seed: 1, draws: 5, backend },
    );
    expect(
      largestDifference(dense(exact.coefficients, 90), dense({ indices: [4, 9], values: [2, -1] }, 90)),
    ).toBeLessThan(1e-10);
    const flat = await selectModel(
      x,
      y.map(() => 7),
      { seed: 1, backend },
    );
    expect(flat).toMatchObject({ selected: [], intercept: 7, sigma: 0 });
    expect(JSON.parse(JSON.stringify([exact, flat]))).toEqual([exact, flat]);
  });
});

onEachGpu(() => {
  test('both backends give the same corrected curve', async () => {
    const { x, y } = randomData(30, 60, 4);
    const [cpu, gpu] = await Promise.all(
      ['cpu', 'gpu'].map((backend) => selectModel(x, y, { draws: 6, seed: 2, backend })),
    );
    expect(largestDifference(gpu.curves.mirror, cpu.curves.mirror)).toBeLessThan(1e-9);
  });
});

describeWithData('real data', () => {
  test('with σ unknown, noise selects little and a strong signal is found', async () => {
    const { x } = realData('colon');
    const design = new Design(x);
    const normal = normals(5);
    const few = [];
    for (let seed = 0; seed < 60; seed++)
      few.push((await selectModel(design, x.map(normal), { seed })).selected.length <= 5);
    expect(mean(few)).toBeGreaterThanOrEqual(0.9);
    const { selected } = await selectModel(
      design,
      x.map((row) => 5 * (row[100] - row[900]) + normal()),
      { seed: 1 },
    );
    expect(selected).toEqual(expect.arrayContaining([100, 900]));
  });
});
