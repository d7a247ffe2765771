export const CRITERIA = ['mirror', 'cp', 'aic', 'bic', 'ebic'] as const;

export type Criterion = (typeof CRITERIA)[number];

/** A sequence of least-squares fits to choose among. Each array has one entry for each fit. */
export interface Candidates {
  n: number;
  lambdas: ArrayLike<number>;
  /** The coefficients fitted, an intercept among them. */
  dfs: ArrayLike<number>;
  residualSquares: ArrayLike<number>;
  /** How many of the `available` penalised groups, or variables, are in the fit. */
  chosen: ArrayLike<number>;
  available: number;
  /** The degrees of freedom that selecting adds to `dfs`, if they were estimated. */
  excess: ArrayLike<number> | null;
}

/** Each criterion along the candidates. `mirror` is null unless it was asked for. */
export type CriterionCurves = Record<Exclude<Criterion, 'mirror'>, number[]> & { mirror: number[] | null };

/** Mallows's Cp, scaled to estimate the prediction error ‖μ̂ − μ‖²/n. */
export function mallowsCp(residualSquares: number, df: number, n: number, sigma: number): number {
  return (residualSquares + (2 * df - n) * sigma ** 2) / n;
}

export function criterionCurves(candidates: Candidates, sigma: number): CriterionCurves {
  const { n, dfs, residualSquares, chosen, available, excess } = candidates;
  const curve = (value: (k: number) => number) => Array.from(dfs, (_, k) => value(k));
  const penalised = (price: number) => curve((k) => (sigma > 0 ? residualSquares[k] / sigma ** 2 : 0) + price * dfs[k]);
  // The logarithm of the number of models of each size, built up as far as it is needed.
  const logModels = [0];
  for (const count of Array.from(chosen)) {
    for (let size = logModels.length; size <= count; size++)
      logModels.push(logModels[size - 1] + Math.log((available - size + 1) / size));
  }
  return {
    mirror: excess && curve((k) => mallowsCp(residualSquares[k], dfs[k] + excess[k], n, sigma)),
    cp: curve((k) => mallowsCp(residualSquares[k], dfs[k], n, sigma)),
    aic: penalised(2),
    bic: penalised(Math.log(n)),
    // Chen and Chen (2008), with γ = 1.
    ebic: penalised(Math.log(n)).map((bic, k) => bic + 2 * logModels[chosen[k]]),
  };
}

/** The first index at which `values` is least. */
export function indexOfLeast(values: ArrayLike<number>, count = values.length): number {
  let least = 0;
  for (let k = 1; k < count; k++) if (values[k] < values[least]) least = k;
  return least;
}
