import { expect, test, vi } from 'vitest';
import { crossValidate, elasticNet, screen, selectModel } from '../src/index.ts';
import { heap } from '../src/linalg/heap.ts';
import { randomData } from './support/data.js';

// Growth is rare, and it empties the views that code has read before it. Fresh memory is zero, but reused memory is not.
test('results survive the heap growing at every allocation, and whatever it held before', async () => {
  const { x, y } = randomData(12, 150, 1);
  const options = { backend: 'cpu', seed: 1, folds: 2, lambdaCount: 6 };
  const groups = x[0].map((_, j) => j % 40);
  async function everything() {
    return [
      await crossValidate(x, y, { ...options, alpha: [1, 0.5, 0] }),
      await crossValidate(x, y, { ...options, refit: true }),
      await elasticNet(x, y, { backend: 'cpu', alpha: 0.002, lambdaCount: 4 }),
      await selectModel(x, y, { backend: 'cpu', seed: 1, groups, sigma: 1, draws: 1 }),
      await screen(x, y, { backend: 'cpu', method: 'mer' }),
    ];
  }
  const expected = await everything();
  const reserve = heap.reserve.bind(heap);
  const spy = vi.spyOn(heap, 'reserve').mockImplementation((length) => {
    const start = reserve(length);
    heap.grow(0);
    heap.f64.fill(Number.NaN, start, heap.top);
    return start;
  });
  expect(await everything()).toEqual(expected);
  expect(spy.mock.calls.length).toBeGreaterThan(1000);
  spy.mockRestore();
});
