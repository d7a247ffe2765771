import { Matrix, solve } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { Design, multiSplit, SELECTORS, zonalStudy } from '../src/index.ts';
import { falseDiscoveryFromFamilywise } from '../src/inference/adjust.ts';
import { aggregate } from '../src/inference/aggregate.ts';
import { criticalValue, twoSidedP } from '../src/inference/distributions.ts';
import { normals, randomData, realData, referenceCases } from './support/data.js';
import { describeWithData, onEachGpu } from './support/environment.js';

function expectRelative(actual, expected, tolerance = 1e-6) {
  expect(actual.map((value) => value === null)).toEqual(expected.map((value) => value === null));
  const errors = expected.map((value, k) => (value === null ? 0 : Math.abs(actual[k] / value - 1)));
  expect(Math.max(0, ...errors)).toBeLessThan(tolerance);
}

const excludesZero = ({ lower, upper }) => lower !== null && (lower >= 0 || upper <= 0);

test.each([
  [new Array(100).fill(0.01), 0.0403609, 0.0403609],
  [new Array(5).fill(0.0001), 1, 0.0079915],
  [new Array(6).fill(0.0001), 0.0079915, 0.0066596],
])('aggregates the worked values, case %#', (values, quantile, order) => {
  const sample = { sorted: Float64Array.from(values), splits: 100 };
  expect(Math.min(1, aggregate(sample, 'quantile'))).toBeCloseTo(quantile, 7);
  expect(aggregate(sample, 'order')).toBeCloseTo(order, 7);
});

test('a single γ pays no price for searching', () => {
  expect(aggregate({ sorted: Float64Array.of(0.01, 0.03), splits: 2 }, 'quantile')).toBeCloseTo(0.04, 14);
});

test('the false discovery rate has its harmonic factor, and leaves ones and covariates alone', () => {
  const harmonic = 1 + 1 / 2 + 1 / 3 + 1 / 4 + 1 / 5;
  const expected = [0.225 * harmonic, 0.01 * harmonic, null, 1, 0.04 * harmonic, 0.03 * harmonic];
  expectRelative(falseDiscoveryFromFamilywise([0.9, 0.01, null, 1, 0.12, 0.06]), expected, 1e-14);
});

test('tail probabilities keep their digits', () => {
  // Closed forms at 1 and 2 degrees of freedom, and R's 2 * pt(-60, 30) and 2 * pnorm(-30).
  const actual = [twoSidedP(1e9, 1), twoSidedP(1e12, 2), twoSidedP(60, 30), twoSidedP(30), criticalValue(0.05, 10)];
  expectRelative(actual, [2 / Math.PI / 1e9, 1e-24, 8.31130961353e-33, 9.8134278543e-198, 2.228138851986], 1e-9);
});

describeWithData("hdi's results", () => {
  test.each(['riboflavin', 'colon-simulated'])('%s, with given splits and folds', async (id) => {
    const { x, y, options, expected } = referenceCases('multi-split').find((each) => each.id === id);
    const result = await multiSplit(x, y, { splits: options.splits, tolerance: 1e-9, standIns: false });
    for (const [k, { selected, tests }] of result.splits.entries()) {
      const wanted = expected.splits[k];
      expect(selected).toEqual(wanted.selected);
      for (const key of ['estimate', 'standardError', 'pValue'])
        expectRelative(
          tests.map((each) => each[key]),
          wanted[`${key}s`],
        );
    }
    const { indices, ...wanted } = expected.aggregated;
    expectRelative(
      indices.map((j) => result.pValues[j]),
      wanted.pValues,
    );
    expect(indices.map((j) => Math.round(50 * result.frequencies[j]))).toEqual(wanted.timesSelected);
    for (const side of ['lower', 'upper']) {
      const limits = indices.map((j) => result.unadjustedIntervals[j][side]);
      expect(limits.map((limit) => limit === null)).toEqual(wanted[`${side}ByPValue`].map((limit) => limit === null));
      // The reference is bisected to 1e-7.
      for (const [k, limit] of limits.entries())
        expect(Math.abs(limit - wanted[`${side}ByPValue`][k])).toBeLessThan(1e-6);
    }
    expect(result.intervals.map(excludesZero)).toEqual(result.pValues.map((pValue) => pValue <= 0.05));
    const ordered = await multiSplit(x, y, { splits: options.splits, aggregation: 'order', standIns: false });
    expectRelative(
      indices.map((j) => ordered.pValues[j]),
      wanted.pValuesOrderStatistic,
    );
  });

  test('YXLD_at comes first on riboflavin, with its operon as stand-ins', async () => {
    const { x, y } = realData('riboflavin');
    const { findings, candidates } = await multiSplit(x, y, { seed: 1 });
    const [first] = [...findings, ...candidates];
    expect(first.variable).toBe(4002);
    expect(first.standIns).toEqual(expect.arrayContaining([4001, 4003, 4004, 4005]));
  });

  test('errors are rare under the null, and for sets, on a real design', async () => {
    const rows = realData('riboflavin').x.map((row) => row.filter((_, j) => j % 20 === 0));
    const design = new Design(rows);
    const normal = normals(5);
    const [nulls, wrong] = [[], []];
    for (let seed = 0; seed < 60; seed++) {
      const actives = [0, 1, 2, 3, 4].map((k) => (seed * 7 + k * 41) % design.p);
      const noise = rows.map(() => 0.1 * normal());
      const y = rows.map((row, i) => actives.reduce((sum, j, k) => sum + (-1) ** k * row[j], noise[i]));
      const [none, some] = await Promise.all([noise, y].map((each) => multiSplit(design, each, { splits: 10, seed })));
      if (none.findings.length > 0) nulls.push(seed);
      wrong.push(
        ...some.findings.map(({ variable, standIns }) => ![variable, ...standIns].some((j) => actives.includes(j))),
      );
    }
    expect(nulls.length).toBeLessThanOrEqual(3);
    expect(wrong.length).toBeGreaterThan(60);
    expect(wrong.filter(Boolean).length).toBeLessThanOrEqual(3);
  });
});

describe('multiSplit', () => {
  const { x, y } = randomData(80, 60, 1);

  test('one split is a t-test with a Bonferroni factor, and covariates are in the model', async () => {
    const selectionRows = [...x.keys()].filter((i) => i % 2);
    const result = await multiSplit(x, y, { splits: [{ selectionRows }], selector: 'sis', keep: 4, covariates: [1] });
    const { selected } = result.splits[0];
    const tested = (values) => values.filter((_, i) => i % 2 === 0);
    const u = new Matrix(tested(x).map((row) => [...selected.map((j) => row[j]), row[1], 1]));
    const beta = solve(u, Matrix.columnVector(tested(y)));
    const variance =
      u
        .mmul(beta)
        .sub(Matrix.columnVector(tested(y)))
        .norm() **
        2 /
      34;
    const inverse = solve(u.transpose().mmul(u), Matrix.eye(6));
    const expected = selected.map((_, k) =>
      Math.min(1, 4 * twoSidedP(beta.get(k, 0) / Math.sqrt(variance * inverse.get(k, k)), 34)),
    );
    expect(selected).toHaveLength(4);
    expectRelative(
      selected.map((j) => result.pValues[j]),
      expected,
      1e-9,
    );
    expect([result.pValues[1], result.monteCarlo[0]]).toEqual([null, null]);
    expect(result.warnings.join()).toMatch(/depend heavily on the seed/);
  });

  test.each(SELECTORS)('the %s selector finds a strong variable, and never a covariate', async (selector) => {
    const result = await multiSplit(x, y, { selector, splits: 20, covariates: [0], seed: 1 });
    expect(result.findings[0].variable).toBe(1);
    expect(result.frequencies[0]).toBe(0);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });

  test('a seed gives one answer on any number of threads', async () => {
    const wide = randomData(40, 3000, 2);
    const [one, two] = await Promise.all(
      [1, 2].map((threads) => multiSplit(wide.x, wide.y, { splits: 20, seed: 3, threads })),
    );
    expect(one).toEqual(two);
  });

  test.each(['cv', 'sis'])('identical and nearly identical columns are one finding under %s', async (selector) => {
    const normal = normals(2);
    const copied = x.map((row) => [...row, 5 - 2 * row[1]]);
    const near = await multiSplit(
      copied.map((row) => [...row, row[1] + 0.05 * normal()]),
      y,
      { splits: 40, seed: 1 },
    );
    const exact = await multiSplit(copied, y, { selector, splits: 20, seed: 1 });
    expect(exact.findings[0]).toMatchObject({ variable: 1, standIns: [60] });
    expect(exact.conclusion[0]).toMatch(/^At least one of variable 1, variable 60 is related/);
    const sets = near.findings.map(({ variable, standIns }) => [variable, ...standIns].sort());
    expect(sets).toContainEqual([1, 60, 61]);
  });

  test('collinear selections lose their own tests and nothing else', async () => {
    const summed = x.map((row) => [row[0], row[1], row[2], row[0] + row[2]]);
    const { pValues, warnings } = await multiSplit(summed, y, { selector: 'sis', keep: 4, splits: 20, seed: 1 });
    expect(pValues.map((pValue) => (pValue < 1e-6 ? 0 : pValue))).toEqual([1, 0, 1, 1]);
    expect(warnings.join()).toMatch(/In 20 of the splits/);
  });

  test('a response without noise, or without variation, gives no false finding', async () => {
    const exact = await multiSplit(
      x,
      x.map((row) => row[0] - row[1]),
      { selector: 'sis', keep: 30, splits: 20, seed: 1 },
    );
    expect(exact.findings.map(({ variable }) => variable).sort()).toEqual([0, 1]);
    const constant = await multiSplit(
      x,
      y.map(() => 2),
      { splits: 3 },
    );
    expect(constant.conclusion).toEqual([expect.stringMatching(/^No variable is significant/)]);
  });

  test('with nothing significant, it says so and names candidates', async () => {
    const result = await multiSplit(x, y.map(normals(9)), { selector: 'lasso', splits: 20, seed: 1 });
    expect(result.findings).toEqual([]);
    expect(result.candidates).toHaveLength(10);
    expect(result.conclusion.join(' ')).toMatch(/No variable is significant.*best candidates are variable/);
  });

  test('the Monte Carlo range holds the p-value of many more splits', async () => {
    const options = { selector: 'sis', keep: 6, standIns: false };
    const weak = y.map((value, i) => value + 1.5 * Math.sin(i * i));
    const { pValues } = await multiSplit(x, weak, { ...options, splits: 5000, seed: 0 });
    const watched = [...pValues.keys()].filter((j) => pValues[j] < 1);
    const held = [];
    for (let seed = 1; seed <= 40; seed++) {
      const { monteCarlo } = await multiSplit(x, weak, { ...options, seed });
      held.push(...watched.map((j) => monteCarlo[j].lower <= pValues[j] && pValues[j] <= monteCarlo[j].upper));
    }
    expect(held.filter(Boolean).length / held.length).toBeGreaterThan(0.88);
  });

  test("taking out the sensitivity's effect brings a finding to the level", async () => {
    const options = { splits: [{ selectionRows: [...x.keys()].slice(40) }], selector: 'lasso', keep: 3 };
    const { findings, splits } = await multiSplit(x, y, options);
    const { variable, estimate, interval, sensitivity } = findings[0];
    const other = x.map((row) => row[sensitivity.variable]);
    const u = new Matrix(x.slice(0, 40).map((row) => [...splits[0].selected.map((j) => row[j]), 1]));
    const leak = solve(u, Matrix.columnVector(other.slice(0, 40))).get(splits[0].selected.indexOf(variable), 0);
    const spread = Matrix.columnVector(other).standardDeviation('column', { unbiased: false })[0];
    const margin = estimate > 0 ? interval.lower : -interval.upper;
    expect((Math.abs(leak) * sensitivity.effect) / spread).toBeCloseTo(margin, 5);
  });

  test.each([
    [{ splits: 1e6 }, /splits must be a whole number from 1 to 100000/],
    [{ splits: [{ selectionRows: [0, 1, 1] }] }, /selectionRows lists one of the rows twice/],
    [{ splits: [{ selectionRows: [0, 1, 2], folds: [0, 1] }] }, /folds has 2 labels/],
    [{ fraction: 0.01 }, /needs 3 samples on each side/],
    [{ keep: 5 }, /keep needs a screening method/],
    [{ covariates: [60] }, /covariates has 60/],
  ])('refuses %j', async (options, message) => {
    await expect(multiSplit(x, y, options)).rejects.toThrow(message);
  });
});

onEachGpu((backend) => {
  test('multiSplit gives the p-values of the CPU', async () => {
    const { x, y } = randomData(40, 30, 4);
    const [cpu, gpu] = await Promise.all(
      ['cpu', backend].map((each) => multiSplit(x, y, { splits: 2, seed: 1, backend: each })),
    );
    expect(gpu).toMatchObject({ backend, splits: cpu.splits, pValues: cpu.pValues, warnings: cpu.warnings });
  });
});

describe('zonalStudy', () => {
  test('control fails in the middle zone only', async () => {
    const { points } = await zonalStudy(null, { sizes: [0, 0.5, 2], runs: 50, seed: 1 });
    const [none, middle, large] = points;
    expect([none.familywiseError, large.familywiseError, none.bias].map((value) => value < 0.05)).toEqual([
      true,
      true,
      true,
    ]);
    // Three standard errors, about rates of 0.60 and 0.17.
    expect(Math.abs(middle.familywiseError - 0.6)).toBeLessThan(0.21);
    expect(Math.abs(middle.containment - 0.17)).toBeLessThan(0.08);
    expect(middle.setError).toBeLessThan(middle.familywiseError);
    expect(large).toMatchObject({ largePower: 1, smallPower: 1, jointCoverage: 1 });
  });

  test("runs on the user's own design", async () => {
    const { x } = randomData(120, 40, 3);
    const { points, n, p } = await zonalStudy(x, { sizes: [0, 3], runs: 8, splits: 10, seed: 1 });
    expect([n, p, points[0].smallPower, points[0].largePower]).toEqual([120, 40, 0, 1]);
    expect(points[1].smallPower).toBeGreaterThan(0.9);
    await expect(zonalStudy(x, { correlation: 0.5 })).rejects.toThrow(/describes the simulated design/);
  });
});
