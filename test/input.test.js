import { describe, expect, test } from 'vitest';
import {
  crossValidate,
  Design,
  elasticNet,
  groupLasso,
  InputError,
  lasso,
  screen,
  screeningStudy,
  selectModel,
} from '../src/index.ts';
import { randomData } from './support/data.js';
import { pathViolation } from './support/optimality.js';

const { x, y } = randomData(10, 6, 1);
const withCell = (value) => x.with(3, x[3].with(4, value));

test.each([
  [() => lasso(withCell(Number.NaN), y), /NaN at row 3, column 4/],
  [() => lasso(withCell('2'), y), /"2" at row 3, column 4/],
  [() => lasso(withCell(null), y), /null at row 3, column 4/],
  [() => lasso(x.with(2, [1]), y), /1 values in row 2, but 6 in row 0/],
  [() => lasso(y, y), /array of rows/],
  [() => lasso(null, y), /x must be/],
  [() => lasso([], []), /at least 2 rows/],
  [() => lasso({ data: x.flat(), shape: [10, 7], order: 'row-major' }, y), /10 × 7, but x.data has 60/],
  [() => lasso({ data: x.flat(), shape: [10, 6] }, y), /x.order must be/],
  [() => lasso(x, y.slice(1)), /y has 9 values, but needs 10/],
  [() => lasso(x, [y, y.with(2, Number.POSITIVE_INFINITY)]), /y\[1\]\[2\] is Infinity/],
  [() => lasso(x, y, { lambda: 1 }), /Unknown option lambda/],
  [() => lasso(x, y, { lambdas: [1, -1] }), /lambdas\[1\] must be a number of 0 or more, but is -1/],
  [() => lasso(x, y, { tolerance: Number.NaN }), /tolerance must be .* but is NaN/],
  [() => lasso(x, y, { backend: 'tpu' }), /backend must be one of auto, gpu, cpu/],
  [() => lasso(x, y, { weights: [1, 2] }), /weights has 2 values, but needs 10/],
  [() => lasso(x, y, { penaltyFactors: Array(6).fill(0) }), /penaltyFactors must be positive/],
  [() => elasticNet(x, y, { alpha: 1.5 }), /alpha must be a number from 0 to 1, but is 1.5/],
  [() => groupLasso(x, y), /groups is required/],
  [() => groupLasso(x, y, { groups: [1, 2] }), /groups has 2 labels, but needs 6/],
  [() => groupLasso(x, y, { groups: [...'aabbcc'], groupWeights: { d: 1 } }), /groupWeights names "d"/],
  [() => crossValidate(x, y, { folds: 11 }), /folds must be at most 10/],
  [() => crossValidate(x, y, { folds: y.map(() => 1) }), /folds must leave at least 2 samples/],
  [() => crossValidate(x, y, { alpha: [1, 2] }), /alpha\[1\] must be a number from 0 to 1/],
  [() => selectModel(x, y, { sigma: 0 }), /sigma must be a positive number/],
  [() => selectModel(null, null), /y must be an array/],
  [() => screen(x, y, { keep: 7 }), /keep must be at most 6/],
  [() => screen(x, y, { method: 'pca' }), /method must be one of/],
  [() => screeningStudy(x, { runs: 0 }), /runs must be a whole number from 1/],
  [() => screeningStudy(x, { p: [7] }), /p is 7, but design 1 has only 6/],
  [() => screeningStudy(x, { settings: [{ p: 5, snr: 1, s0: 1 }] }), /settings\[0\].corr is required/],
  [async () => new Design(x, { names: ['a'] }), /names has 1 entries, but x has 6/],
])('bad input is named: %#', async (call, message) => {
  await expect(call()).rejects.toThrow(message);
  await expect(call()).rejects.toThrow(InputError);
});

test('every form of x gives the same fit, and none is changed', async () => {
  const columnMajor = Float64Array.from(x[0].flatMap((_, j) => x.map((row) => row[j])));
  const forms = [
    x.map((row) => Float64Array.from(row)),
    { data: x.flat(), shape: [10, 6], order: 'row-major' },
    { data: columnMajor, shape: [10, 6], order: 'column-major' },
  ];
  const before = structuredClone(forms);
  const expected = await lasso(new Design(x), Float64Array.from(y));
  for (const form of forms) expect(await lasso(form, y)).toEqual(expected);
  expect(forms).toEqual(before);
});

describe('a matrix of several blocks, too large for the kernels to hold', () => {
  const [n, p] = [64, 340_000];
  const data = new Float64Array(n * p);
  for (let k = 0, state = 1; k < data.length; k++) {
    state = (state * 48271) % 2147483647;
    data[k] = state / 2147483647;
  }
  const design = new Design({ data, shape: [n, p], order: 'column-major' });
  const actives = [3, 131_071, 131_072, p - 1];
  const response = Array.from({ length: n }, (_, i) => actives.reduce((sum, j) => sum + data[j * n + i], 0));

  test('is solved to optimality', async () => {
    const weights = response.map((_, i) => 1 + (i % 2));
    const fit = await lasso(design, response, { lambdaCount: 4, weights, backend: 'cpu' });
    const rows = response.map((_, i) => Array.from({ length: p }, (_, j) => data[j * n + i]));
    expect(pathViolation(rows, response, fit, { weights })).toBeLessThan(1e-4);
  });

  test('can be cancelled, and the next call works', async () => {
    const controller = new AbortController();
    const options = { backend: 'cpu', signal: controller.signal, onProgress: () => controller.abort() };
    await expect(lasso(design, Array(200).fill(response), options)).rejects.toThrow(/aborted/);
    await expect(lasso(x, y, options)).rejects.toThrow(/aborted/);
    const { ranking } = await screen(design, Array.from(data.subarray(n * (p - 1))), { keep: 1, backend: 'cpu' });
    expect(ranking).toEqual([p - 1]);
  });
});
