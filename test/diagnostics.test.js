import { CholeskyDecomposition, EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { diagnoseDesign, refitBias } from '../src/index.ts';
import { twoSidedP } from '../src/inference/distributions.ts';
import { randomData } from './support/data.js';
import { onEachBackend } from './support/environment.js';

const close = (value) => expect.closeTo(value, 8);

/** A centred design of 2p rows whose covariance is exactly `sigma`. */
function withCovariance(sigma) {
  const root = new CholeskyDecomposition(sigma).lowerTriangularMatrix.transpose().mul(Math.sqrt(sigma.length));
  return [...root.to2DArray(), ...root.mul(-1).to2DArray()];
}

const equicorrelated = (p, rho) =>
  Array.from({ length: p }, (_, i) => Array.from({ length: p }, (_, j) => (i === j ? 1 : rho)));

describe('refitBias', () => {
  test('gives the worked bias, shift and bounds', async () => {
    const x = [
      [1, 1, 1, 1],
      [1, 1, 1, 1],
      [1, 1, -1, -1],
      [1, -1, 1, -1],
    ];
    const options = { selected: [0], beta: [5, 0.2, -0.1, 0.1], threshold: 1, small: 0.2, intercept: false };
    expect((await refitBias(x, null, options)).exact).toEqual({
      bias: [close(0.05)],
      shift: [close(0.1)],
      zShift: [close(0.1)],
      bounds: { proposition2: close(1), equation17: close(1.5), proposition3: close(0.2) },
      zones: { threshold: 1, smallLimit: 0.2, large: [0], middle: [], small: [1, 2, 3] },
    });
    const { exact } = await refitBias(x, null, { ...options, small: 0.15 });
    expect([exact.zones.middle, exact.bounds.proposition3]).toEqual([[1], null]);
    const missed = await refitBias(x, null, { ...options, selected: [1] });
    expect([missed.exact.bounds.proposition2, missed.warnings.length]).toEqual([null, 1]);
  });

  test.each([2, 25])('an omitted C/√n shifts z by ρC/√2 at any n: %i copies', async (copies) => {
    const x = new Array(2 * copies).fill(withCovariance(equicorrelated(2, 0.8))).flat();
    const rows = [...x.keys()].slice(x.length / 2);
    const { exact } = await refitBias(x, null, { selected: [0], rows, beta: [1, 2 / Math.sqrt(x.length)] });
    const [shift] = exact.zShift;
    expect(shift).toBeCloseTo(1.6 / Math.SQRT2, 10);
    expect((twoSidedP(1.959964 - shift) + twoSidedP(1.959964 + shift)) / 2).toBeCloseTo(0.2047, 4);
  });

  test('the bias is that of a refit without noise, and its shift has the right norm', async () => {
    const { x } = randomData(30, 12, 1);
    const beta = x[0].map((_, j) => (j < 3 ? 2 : 0.1 * Math.sin(j)));
    const y = x.map((row) => row.reduce((sum, value, j) => sum + value * beta[j], 7));
    const { exact, sensitivity } = await refitBias(x, y, { selected: [0, 1, 2], beta, sigma: 2 });
    expect(sensitivity.map(({ estimate }) => estimate - 2)).toEqual(exact.bias.map(close));
    const moved = new Matrix(x).subMatrixColumn([0, 1, 2]).center('column').mmul(Matrix.columnVector(exact.bias));
    expect(Math.hypot(...exact.shift)).toBeCloseTo(moved.norm() / 2, 10);
    expect(Math.max(...exact.bias.map(Math.abs))).toBeLessThan(exact.bounds.proposition3);
  });

  test('taking out the stated effect leaves a finding exactly at the level', async () => {
    const { x, y } = randomData(50, 20, 2);
    const options = { selected: [0, 1], sigma: 1 };
    const { confounders, effect } = (await refitBias(x, y, options)).sensitivity[1];
    const column = Matrix.columnVector(x.map((row) => row[confounders[0]]));
    const step = effect / column.standardDeviation('column', { unbiased: false })[0];
    const after = [-1, 1].map((sign) =>
      refitBias(
        x,
        y.map((value, i) => value + sign * step * column.get(i, 0)),
        options,
      ),
    );
    expect(Math.max(...(await Promise.all(after)).map(({ sensitivity }) => sensitivity[1].pValue))).toBeCloseTo(
      0.05,
      8,
    );
  });
});

describe('diagnoseDesign', () => {
  const third = [
    [1, 0, 2 / 3],
    [0, 1, 2 / 3],
    [2 / 3, 2 / 3, 1],
  ];
  test.each([
    [equicorrelated(4, 0), [0, 2], [1, -1], 1, 0, 1],
    [equicorrelated(2, 0.6), [0], [1], 0.64, 0.6],
    [equicorrelated(5, 0.5), [0], [1], 0.6, 0.5],
    [equicorrelated(5, 0.5), [0, 1], [1, 1], 0.5, 2 / 3, 0.5],
    [
      [
        [1, 0.2],
        [0.2, 0.05],
      ],
      [0],
      [1],
      0.25,
      0.2,
    ],
    [third, [0, 1], [1, 1], 1 / 9, 4 / 3],
    [third, [0, 1], [1, -1], 1 / 9, 0],
  ])('gives the worked values, case %#', async (sigma, support, signs, phi, theta, kappa) => {
    const result = await diagnoseDesign(withCovariance(sigma), null, { support, signs, standardize: false });
    expect(result.compatibility).toEqual({ lower: close(phi), upper: close(phi), exact: true });
    expect(result.irrepresentable.value).toBeCloseTo(theta, 10);
    if (kappa) expect(result.restrictedEigenvalue).toEqual({ lower: close(kappa), upper: close(kappa) });
  });

  /** The nearest point of the simplex that sums to `total`. */
  function toSimplex(values, total) {
    let [sum, cut] = [0, 0];
    for (const [k, value] of values.toSorted((a, b) => b - a).entries()) {
      sum += value;
      if (value > (sum - total) / (k + 1)) cut = (sum - total) / (k + 1);
    }
    return values.map((value) => Math.max(0, value - cut));
  }

  test('the compatibility constant is what projected gradients reach, with p > n', async () => {
    const { x } = randomData(30, 34, 3);
    const z = new Matrix(x).center('column').scale('column');
    const sigma = z.transpose().mmul(z).div(29);
    const step = 1 / Math.max(...new EigenvalueDecomposition(sigma).realEigenvalues);
    const minima = [1, -1].map((sign) => {
      let beta = Matrix.zeros(34, 1);
      for (let round = 0; round < 20_000; round++) {
        const [a, b, ...rest] = Matrix.sub(beta, sigma.mmul(beta).mul(step)).to1DArray();
        const inside = toSimplex([a, sign * b], 1);
        const sizes = rest.map(Math.abs);
        const kept = sizes.reduce((sum, size) => sum + size) > 3 ? toSimplex(sizes, 3) : sizes;
        beta = Matrix.columnVector([inside[0], sign * inside[1], ...kept.map((size, k) => size * Math.sign(rest[k]))]);
      }
      return 2 * beta.transpose().mmul(sigma).mmul(beta).get(0, 0);
    });
    const { compatibility } = await diagnoseDesign(x, null, { support: [0, 1] });
    expect(compatibility).toEqual({
      lower: close(Math.min(...minima)),
      upper: close(Math.min(...minima)),
      exact: true,
    });
    expect(compatibility.lower).toBeGreaterThan(1e-4);
  });

  test.each([true, false])(
    'repeating the rows keeps the compatibility constant, with standardize %s',
    async (standardize) => {
      const x = randomData(20, 8, 6).x.map((row) => [...row.map((value, j) => value * 10 ** (j - 2)), 5, row[4]]);
      const options = { support: [1, 2], standardize };
      const few = await diagnoseDesign(x, null, options);
      const many = await diagnoseDesign(new Array(30).fill(x).flat(), null, options);
      const phi = close(few.compatibility.upper);
      expect(few.compatibility.lower).toBeGreaterThan(1e-4);
      expect(many.compatibility).toEqual({ lower: phi, upper: phi, exact: true });
    },
  );

  test('a design tall enough for the workers has the eigenvalue of its covariance', async () => {
    const x = new Array(120).fill(withCovariance(equicorrelated(100, 0.5))).flat();
    const { restrictedEigenvalue } = await diagnoseDesign(x, null, { support: [0, 1], backend: 'cpu' });
    expect(restrictedEigenvalue).toEqual({ lower: close(0.5), upper: close(0.5) });
  });

  test('a large support gets bounds, and a response chooses one', async () => {
    const { x, y } = randomData(200, 30, 4);
    const { compatibility } = await diagnoseDesign(x, null, { support: [...new Array(14).keys()] });
    expect(compatibility.exact).toBe(false);
    expect(compatibility.lower).toBeGreaterThan(0);
    const result = await diagnoseDesign(x, y, { seed: 1, sigma: 1 });
    expect(result.support).toEqual(expect.arrayContaining([0, 1, 2]));
    expect(result.betaMin.uncorrelated).toBeCloseTo(Math.sqrt((2 * Math.log(30)) / 200), 12);
    expect(Object.values(result.meanings).filter((line) => line.endsWith('.'))).toHaveLength(5);
  });

  onEachBackend((backend) => {
    test('finds identical and nearly identical columns', async () => {
      const x = randomData(25, 40, 5).x.map((row) => [...row, 1 - row[3], 0.02 * row[9] - row[7]]);
      const { duplicates, compatibility } = await diagnoseDesign(x, null, { support: [3], backend });
      expect(duplicates).toMatchObject({ identical: [[3, 40]], near: [{ variables: [7, 41] }], allPairs: true });
      expect(duplicates.near[0].correlation).toBeLessThan(-0.999);
      expect(compatibility).toEqual({ lower: 0, upper: 0, exact: true });
    });
  });
});
