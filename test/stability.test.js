import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stabilitySelection } from '../src/index.ts';
import { solveBound } from '../src/inference/stability-bounds.ts';
import { normals, randomData, realData } from './support/data.js';
import { describeWithData, onEachGpu, SHARED } from './support/environment.js';

describeWithData("stabs's results", () => {
  test('every plain and unimodal bound', () => {
    const { cases } = JSON.parse(readFileSync(new URL('reference/peers/stability-bounds.json', SHARED)));
    const wanted = cases.filter(({ options }) => options.assumption !== 'r-concave');
    expect(wanted.length).toBeGreaterThan(40);
    for (const { options, expected } of wanted) {
      const { p, B: pairs, assumption, q, cutoff, pfer } = options;
      expect(solveBound({ p, pairs, assumption }, { q, cutoff, expectedFalse: pfer })).toEqual({
        q: expected.q,
        cutoff: expect.closeTo(expected.cutoff, 9),
        expectedFalse: expect.closeTo(expected.pfer, 9),
      });
    }
  });

  test('riboflavin has stable genes by default, and an unreachable q is an error', async () => {
    const { x, y } = realData('riboflavin');
    expect(await stabilitySelection(x, y, { seed: 1 })).toMatchObject({
      q: 20,
      cutoff: 0.53,
      selected: expect.arrayContaining([2563, 4002]),
    });
    await expect(stabilitySelection(x, y, { cutoff: 0.75 })).rejects.toThrow(
      /q is 63, as cutoff and expectedFalse imply.*at most 34/,
    );
  });
});

const { x, y } = randomData(81, 120, 1);

test.each(['gaussian', 'binomial'])('finds the strong variables, within its q: %s', async (family) => {
  const response = family === 'binomial' ? y.map((value) => Number(value > 2.5)) : y;
  const result = await stabilitySelection(x, response, { family, covariates: [0], seed: 1 });
  expect(result.selected).toEqual([1, 2]);
  expect(result.frequencies[0]).toBe(0);
  expect(result.meanSize).toBeLessThanOrEqual(result.q);
  expect(result.expectedFalse).toBeLessThanOrEqual(1);
});

test('noise stays within the bound, and an empty result is explained', async () => {
  const normal = normals(2);
  const results = [];
  for (let seed = 0; seed < 20; seed++) results.push(await stabilitySelection(x, y.map(normal), { seed }));
  expect(results.flatMap(({ selected }) => selected).length / 20).toBeLessThan(1);
  expect(results.find(({ selected }) => selected.length === 0).conclusion.join(' ')).toMatch(
    /No variable is selected in.*The most frequent/,
  );
  await expect(stabilitySelection(x, y, { q: 5, cutoff: 0.8, expectedFalse: 1 })).rejects.toThrow(/at most two/);
});

onEachGpu((backend) => {
  test('gives the frequencies of the CPU', async () => {
    const [cpu, gpu] = await Promise.all(
      ['cpu', backend].map((each) => stabilitySelection(x, y, { pairs: 3, seed: 1, backend: each })),
    );
    expect(gpu).toMatchObject({ backend, frequencies: cpu.frequencies, warnings: cpu.warnings });
  });
});
