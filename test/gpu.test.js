// The kernels' own f32 results. Elsewhere the CPU finishes them, and would hide their mistakes.
import { expect, test } from 'vitest';
import { Design, matrixOf } from '../src/data/design.ts';
import { cpuBackend } from '../src/engine/cpu/backend.ts';
import { openGpuBackend } from '../src/engine/gpu/backend.ts';
import { readGroups } from '../src/estimators/groups.ts';
import { GpuError, lasso } from '../src/index.ts';
import { foldsOf } from '../src/selection/folds.ts';
import { largestDifference, normals, randomData, realData } from './support/data.js';
import { describeWithData, onEachGpu } from './support/environment.js';
import { objective } from './support/optimality.js';

const control = {
  threads: 1,
  advance() {},
  handOver(count, reason) {
    throw new Error(`${count} left to the CPU: ${reason}`);
  },
};
const summingTo = (total, values) =>
  Float64Array.from(values, (value) => (value * total) / values.reduce((a, b) => a + b));

/** The largest f64 violation in the device's solutions. Also checks each one's claim about the variables outside it. */
async function draftViolation(x, y, { count = 30, intercept = true, standardize = true, ...options }, copies = 1) {
  const { alpha, weights, penaltyFactors } = options;
  const { violation, nullGradient, yScale, norms } = objective(x, y, { intercept, standardize, ...options });
  const lambdas = Float64Array.from({ length: count }, (_, k) => (nullGradient / alpha) * 0.01 ** (k / (count - 1)));
  const replicate = { y: Float64Array.from(y), alpha, lambdas, weights, penaltyFactors };
  const batch = {
    replicates: Array(copies).fill(replicate),
    intercept,
    standardize,
    grid: { count, minRatio: 0.01 },
    tolerance: 1e-4,
  };
  const all = await (await openGpuBackend()).draftPaths(matrixOf(new Design(x)), batch, control);
  for (const drafts of all) expect(drafts).toEqual(all[0]);
  expect(all[0]).toHaveLength(count);
  const violations = all[0].map(({ positions, betas, rest }, k) => {
    expect(rest).toBeLessThan(((alpha * lambdas[k]) / yScale) * 1.001);
    const indices = Array.from(positions);
    return violation(lambdas[k], { indices, values: indices.map((j, slot) => (betas[slot] * yScale) / norms[j]) });
  });
  return Math.max(...violations);
}

/** Held-out losses are the one summary of a group lasso that the device makes alone. They are compared with the CPU's. */
async function expectGroupLosses(x, y, groupSize) {
  const design = new Design(x);
  const [{ training, heldOut }] = foldsOf(
    y.map((_, i) => i % 5),
    summingTo(
      1,
      y.map(() => 1),
    ),
  );
  // Interleaved, so that a group's columns lie far apart.
  const labels = x[0].map((_, j) => (j === 3 ? null : j % Math.ceil(design.p / groupSize)));
  const { groups } = readGroups({ groups: labels }, design.p);
  const replicates = [{ y: Float64Array.from(y), alpha: 1, groups, weights: training, heldOut }];
  const batch = {
    replicates,
    intercept: true,
    standardize: true,
    grid: { count: 10, minRatio: 0.2 },
    tolerance: 1e-4,
    summary: 'losses',
  };
  const [[cpu], [gpu]] = await Promise.all(
    [cpuBackend, await openGpuBackend()].map((each) => each.solvePaths(matrixOf(design), batch, control)),
  );
  expect(largestDifference(gpu.losses, cpu.losses) / Math.min(...cpu.losses)).toBeLessThan(1e-3);
}

function kernelTests() {
  const { x, y } = randomData(37, 301, 1);
  const weights = summingTo(
    1,
    y.map((_, i) => i % 4),
  );
  const penaltyFactors = summingTo(
    301,
    x[0].map((_, j) => (j === 5 ? 0 : 1 + (j % 2))),
  );

  test.each([
    ['lasso', { alpha: 1 }],
    ['elastic net', { alpha: 0.3 }],
    ['a working set that must grow', { alpha: 0.02, count: 12 }],
    ['a coarse grid', { alpha: 1, count: 3 }],
    ['a fold', { alpha: 1, weights }],
    ['penalty factors', { alpha: 0.6, penaltyFactors }],
    ['raw columns', { alpha: 0.6, intercept: false, standardize: false }],
  ])('paths are optimal in f64: %s', async (_, options) => {
    expect(await draftViolation(x, y, options, 5)).toBeLessThan(1e-4);
  });

  test("group paths give the CPU's losses", () => expectGroupLosses(x, y, 4));

  const normal = normals(2);
  const noisy = () => Float64Array.from(y, (value) => value + normal());
  const subset = Uint32Array.from({ length: 150 }, (_, k) => (k * 97) % 301);
  const views = {
    'one response': [{ y: noisy() }],
    'more responses than a tile': Array.from({ length: 131 }, () => ({ y: noisy() })),
    'subsets and folds': [
      { y: noisy(), columns: subset },
      { y: noisy(), weights },
      { y: noisy(), columns: subset.slice(0, 9) },
    ],
  };
  // Ridge scores pass through a solve whose condition number is in the hundreds.
  for (const [score, precision] of [
    ['correlation', 1e-6],
    ['ridge', 1e-4],
  ]) {
    test.each(Object.keys(views))(`${score} rankings match the CPU's: %s`, async (name) => {
      const matrix = matrixOf(new Design(x));
      const batch = { replicates: views[name], score, keep: 140 };
      const ranked = await (await openGpuBackend()).rank(matrix, batch, control);
      const exact = await cpuBackend.rank(matrix, { ...batch, keep: 301 }, control);
      for (const [k, { positions, scores }] of ranked.entries()) {
        const scoreOf = new Map(exact[k].positions.map((position, rank) => [position, exact[k].scores[rank]]));
        const allowed = precision * Math.max(Math.abs(scores[0]), score === 'ridge' ? 0 : 1);
        expect(new Set(positions).size).toBe(Math.min(140, scoreOf.size));
        expect(
          largestDifference(
            scores,
            Array.from(positions, (position) => scoreOf.get(position)),
          ),
        ).toBeLessThan(allowed);
        expect(largestDifference(scores.map(Math.abs), exact[k].scores.slice(0, 140).map(Math.abs))).toBeLessThan(
          allowed,
        );
      }
    });
  }

  test('more ties than threads go to the lowest positions', async () => {
    const tied = x.map((row) => Array.from({ length: 400 }, (_, j) => row[j % 7 === 0 ? 9 : 0]));
    const batch = { replicates: [{ y: Float64Array.from(x, (row) => row[0]) }], score: 'correlation', keep: 20 };
    const [{ positions }] = await (await openGpuBackend()).rank(matrixOf(new Design(tied)), batch, control);
    expect(Array.from(positions)).toEqual([...Array(24).keys()].filter((j) => j % 7 !== 0));
  });
}

onEachGpu(() => {
  kernelTests();

  test('a design too wide for one workgroup', async () => {
    const { x, y } = randomData(30, 17_000, 3);
    expect(await draftViolation(x, y, { alpha: 1, count: 10 })).toBeLessThan(1e-4);
  });

  test('a group with more basis vectors than threads', async () => {
    const { x, y } = randomData(400, 560, 7);
    await expectGroupLosses(x, y, 280);
  });

  test('a working set of over a thousand variables', async () => {
    const { x, y } = randomData(16, 1500, 8);
    expect(await draftViolation(x, y, { alpha: 0.002, count: 4 })).toBeLessThan(1e-4);
  });

  describeWithData('real data', () => {
    test.each([
      ['riboflavin', 1],
      ['breast', 1],
      ['breast', 0.3],
      ['prostate', 0.6],
    ])('%s is optimal at α = %d', async (name, alpha) => {
      const { x, y } = realData(name);
      expect(await draftViolation(x, y, { alpha, count: 100 })).toBeLessThan(1e-4);
    });
  });

  test('a device error is an exception, and the next call works', async () => {
    const { x, y } = randomData(20, 30, 4);
    const { gpu } = await openGpuBackend();
    await expect(gpu.checked(() => gpu.device.createBuffer({ size: 4, usage: 0 }))).rejects.toThrow(GpuError);
    const failing = lasso(x, y, { backend: 'gpu' });
    gpu.device.destroy();
    await failing.catch((error) => expect(error).toBeInstanceOf(GpuError));
    await gpu.device.lost;
    expect((await lasso(x, y, { backend: 'gpu' })).warnings).toEqual([]);
  });
});

onEachGpu(
  () => {
    test('paths and rankings span several buffers', async () => {
      const { x, y } = randomData(37, 2501, 5);
      const weights = summingTo(
        1,
        y.map((_, i) => i % 4),
      );
      expect(await draftViolation(x, y, { alpha: 1, count: 12, weights }, 3)).toBeLessThan(1e-4);
      await expectGroupLosses(x, y, 2);
      const matrix = matrixOf(new Design(x));
      for (const score of ['correlation', 'ridge']) {
        const batch = { replicates: Array(7).fill({ y: Float64Array.from(y) }), score, keep: 10 };
        const [[exact], ranked] = await Promise.all(
          [cpuBackend, await openGpuBackend()].map((each) => each.rank(matrix, batch, control)),
        );
        for (const { positions } of ranked) expect(Array.from(positions)).toEqual(exact.positions);
      }
    });

    test('what outgrows the device is solved on the CPU, with a warning', async () => {
      const { x, y } = randomData(200, 210, 6);
      const [cpu, gpu] = await Promise.all(['cpu', 'gpu'].map((backend) => lasso(x, y, { backend, lambdaCount: 10 })));
      expect(gpu.coefficients).toEqual(cpu.coefficients);
      expect(gpu.warnings).toEqual([expect.stringMatching(/The CPU solved 1 of the fits: they need more memory/)]);
    });
  },
  { 'gpu with small buffers': { portable: true, bufferBytes: 150_000 } },
);
