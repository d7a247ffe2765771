import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { matrixOf } from '../src/data/design.ts';
import { Design, lasso, screeningStudy, simulateExpression } from '../src/index.ts';
import { meanCurve, performanceAt } from '../src/studies/performance.ts';
import { drawTask, unpackDraws } from '../src/studies/scenario.ts';
import { largestDifference, normals, realData } from './support/data.js';
import { describeWithData, onEachBackend, onEachGpu, SHARED } from './support/environment.js';

const { x } = simulateExpression({ n: 30, p: 300 });
const design = new Design(x, { name: 'simulated' });
const setting = { p: 60, snr: 4, s0: 4, corr: 'norm' };
const small = { settings: [setting, { ...setting, corr: 'high' }], seed: 3 };
const figures = ({ scenarios }) =>
  scenarios.flatMap(({ methods }) => methods.flatMap((each) => each.performance.map((at) => at.performance)));

function drawsOf(range) {
  const [packed] = drawTask.run(matrixOf(design), { seed: 3, dataset: 'simulated' }, [range]);
  return unpackDraws(packed, range, 30);
}

describe('performance', () => {
  const of = (traces, s0, size) => performanceAt(traces, meanCurve(traces, s0, traces[0].sizes.length), s0, size, 1);

  test('is 100 for a perfect method, also below s0', () => {
    const perfect = [{ sizes: [1, 2, 3, 4, 5, 6], hits: [1, 2, 3, 3, 3, 3] }];
    expect(of(perfect, 3, 5.5)).toMatchObject({ performance: 100, containment: 1, standardError: null });
    expect(of(perfect, 3, 2)).toMatchObject({ performance: 100, containment: 0 });
  });

  test('cuts between points, and extends a short curve', () => {
    // (FP, TP) runs (0, 1), (2, 3). At size 3 the cut is (1, 2): 1.5 under it, and a triangle of 2, out of 4.5.
    const traces = [{ sizes: [1, 5], hits: [1, 3] }];
    expect(of(traces, 3, 3).performance).toBeCloseTo((100 * 3.5) / 4.5, 12);
    // At size 7 it reaches (4, 3): 4 + 6 under it, and a triangle of 4.5, out of 16.5.
    expect(of(traces, 3, 7).performance).toBeCloseTo((100 * 14.5) / 16.5, 12);
  });

  test.each([9, 40])('has the standard error of the jackknife, at size %d', (size) => {
    const normal = normals(1);
    const traces = Array.from({ length: 400 }, () => {
      const [pace, skill] = [2 + Math.abs(normal()), 0.3 + 0.1 * normal()];
      const sizes = [1, 2, 3, 4, 5].map((step) => Math.round(step * pace));
      return { sizes, hits: sizes.map((each) => Math.min(5, Math.max(0, Math.round(skill * each)))) };
    });
    const leftOut = traces.map((_, run) => of(traces.toSpliced(run, 1), 5, size).performance);
    const mean = leftOut.reduce((a, b) => a + b) / 400;
    const jackknife = Math.sqrt((399 / 400) * leftOut.reduce((sum, value) => sum + (value - mean) ** 2, 0));
    expect(of(traces, 5, size).standardError / jackknife).toBeCloseTo(1, 2);
  });
});

test('a draw depends only on its run, and `high` actives are neighbours', () => {
  const high = { ...setting, corr: 'high' };
  const draws = drawsOf({ setting: high, first: 0, count: 5 });
  expect(drawsOf({ setting: high, first: 3, count: 1 })).toEqual([draws[3]]);
  const { means, scales } = matrixOf(design);
  const closeness = (a, b) =>
    Math.abs(x.reduce((sum, row) => sum + (row[a] - means[a]) * (row[b] - means[b]), 0)) / scales[b];
  for (const { columns, truth } of draws) {
    expect(new Set(columns).size).toBe(60);
    const anchor = columns[truth[0]];
    const nearest = [...columns.keys()].sort((a, b) => closeness(anchor, columns[b]) - closeness(anchor, columns[a]));
    expect(Array.from(truth)).toEqual(nearest.slice(0, 4));
  }
});

test('threads do not change the answer', async () => {
  const study = (threads) => screeningStudy(design, { ...small, runs: 400, backend: 'cpu', threads });
  expect(await study(3)).toEqual(await study(1));
});

test('the default settings are cut down to a narrow design', async () => {
  const { bySetting } = await screeningStudy(
    x.map((row) => row.slice(0, 15)),
    { runs: 2, methods: ['sis'] },
  );
  expect(bySetting.map(({ p, s0 }) => [p, s0])).toEqual(Array(4).fill([15, 5]));
});

onEachBackend((backend) => {
  test('the curve is the mean of whole paths, up to the limit', async () => {
    const runs = 60;
    const progress = [];
    const onProgress = (each) => progress.push(each);
    const options = { ...small, settings: [setting], runs, methods: ['lasso'], limits: [0.5], backend, onProgress };
    const { scenarios, warnings, kkt } = await screeningStudy(design, options);
    const traces = [];
    for (const { y, columns, truth } of drawsOf({ setting, first: 0, count: runs })) {
      const { coefficients } = await lasso(
        x.map((row) => Array.from(columns, (j) => row[j])),
        y,
        { backend: 'cpu' },
      );
      const supports = coefficients.map(({ indices }) => indices);
      traces.push({
        sizes: supports.map((each) => each.length),
        hits: supports.map((each) => each.filter((j) => truth.includes(j)).length),
      });
    }
    const whole = meanCurve(traces, 4, 100);
    const steps = whole.truePositives.findIndex((hits, step) => hits + whole.falsePositives[step] >= 15) + 1;
    const { curve } = scenarios[0].methods[0];
    // In f32, a variable on the edge of entering may be counted a step late in a run or two.
    const allowed = backend === 'cpu' ? 1e-12 : 2.5 / runs;
    for (const key of Object.keys(curve))
      expect(largestDifference(curve[key], whole[key].slice(0, steps))).toBeLessThan(allowed);
    expect(warnings).toEqual([]);
    expect(kkt).toBeLessThan(1e-4);
    expect(progress.at(-1)).toEqual({ done: runs, total: runs });
  });
});

onEachGpu(() => {
  test('the GPU repeats itself exactly, and agrees with the CPU up to near-ties', async () => {
    const [cpu, gpu, again] = await Promise.all(
      ['cpu', 'gpu', 'gpu'].map((backend) => screeningStudy(design, { ...small, runs: 12, backend })),
    );
    expect(again).toEqual(gpu);
    expect(gpu).toMatchObject({ backend: 'gpu', warnings: [] });
    expect(largestDifference(figures(gpu), figures(cpu))).toBeLessThan(0.05);
  });
});

describeWithData('real data', () => {
  test('riboflavin agrees with the study done in glmnet, within Monte Carlo error', async () => {
    const result = await screeningStudy(realData('riboflavin').x, { seed: 1, backend: 'cpu' });
    const lines = readFileSync(new URL('reference/glmnet_scenarios.csv', SHARED), 'utf8').split('\n');
    const rows = lines
      .filter((line) => line.startsWith('riboflavin'))
      .map((line) => line.split(',').slice(5).map(Number));
    const cells = result.scenarios.flatMap(({ methods }, s) =>
      methods.flatMap((method, m) =>
        method.performance.map(({ performance, standardError }, k) => {
          const [theirs, theirError] = [rows[s][5 * k + m], rows[s][10 + 5 * k + m]];
          return {
            z: (performance - theirs) / Math.hypot(standardError, theirError),
            ratio: standardError / theirError,
          };
        }),
      ),
    );
    const mean = (value) => cells.reduce((sum, cell) => sum + value(cell), 0) / cells.length;
    expect(cells).toHaveLength(160);
    expect(Math.max(...cells.map(({ z }) => Math.abs(z)))).toBeLessThan(4);
    expect(mean(({ z }) => z * z)).toBeLessThan(1.6);
    expect(mean(({ ratio }) => ratio)).toBeCloseTo(1, 1);
  });
});
