/** The candidates on a general design: least squares on each support of a lasso or group-lasso path. */
import { OptionError } from '../data/errors.ts';
import { RandomStream } from '../data/random.ts';
import type { Fit } from '../engine/backend.ts';
import { scaleResponse, worstKkt } from '../engine/problem.ts';
import { coefficientsOf, type Fitting, largestLambda, solveModel } from '../estimators/paths.ts';
import { predict } from '../estimators/predict.ts';
import { indexOfLeast, mallowsCp } from './criteria.ts';

/** The grid's spacing in log λ, and its length, which reaches down to about 1e-4 of the largest λ. */
const SPACING = 0.05;
const STEPS = 185;

/** A lasso path with its refits, as far as models have at most n/2 coefficients. */
export interface LassoCandidates {
  lambdas: Float64Array;
  shrunken: Fit[];
  refits: Fit[];
  /** The residual sum of squares of a fit. */
  squaresOf(fit: Fit): number;
  /** Its degrees of freedom, with the intercept's. */
  dfOf(fit: Fit): number;
  kkt: number;
}

export async function lassoCandidates(fitting: Fitting, y: Float64Array): Promise<LassoCandidates> {
  const { design, model } = fitting;
  const { n, p } = design;
  const { intercept } = model.settings;
  const largest = await largestLambda(fitting, y);
  const grid = Float64Array.from({ length: largest > 0 ? STEPS : 1 }, (_, step) => largest * Math.exp(-SPACING * step));
  const replicate = { ...model.shared, y, alpha: 1, lambdas: grid, maxSize: Math.min(p, Math.floor(n / 2) + 1) };
  const [shrunken, refits] = await solveModel(
    fitting,
    [
      { ...replicate, exactDf: true },
      { ...replicate, refit: true },
    ],
    'coefficients',
  );
  const count = refits.fits.findLastIndex(({ df }) => df <= n / 2) + 1;
  if (count === 0)
    throw new OptionError(`At most ${Math.floor(n / 2)} variables, half the samples, may be unpenalised`);
  const { scale, constant } = scaleResponse({ y }, intercept);
  return {
    lambdas: grid.slice(0, count),
    shrunken: shrunken.fits.slice(0, count),
    refits: refits.fits.slice(0, count),
    squaresOf: (fit) => (constant ? 0 : n * scale ** 2 * Math.max(0, 1 - fit.devianceRatio)),
    dfOf: (fit) => fit.df + Number(intercept),
    kkt: shrunken.kkt,
  };
}

/**
 * The excess degrees of freedom at each λ, by a parametric bootstrap. Around the fit μ̃ that the
 * lasso's own Cp picks, each draw selects and refits on μ̃ + σz, and gives zᵀ(μ̂ − μ̃)/σ − df.
 */
export async function bootstrapExcess(
  fitting: Fitting,
  candidates: LassoCandidates,
  { sigma, draws, seed }: { sigma: number; draws: number; seed: number },
) {
  const { design, model } = fitting;
  const { n, p } = design;
  const { lambdas, shrunken, squaresOf, dfOf } = candidates;
  const excess = new Float64Array(lambdas.length);
  if (sigma === 0) return { excess, kkt: 0 };
  const pilot = shrunken[indexOfLeast(shrunken.map((fit) => mallowsCp(squaresOf(fit), dfOf(fit), n, sigma)))];
  const { lambda, intercept } = pilot;
  const centre = await predict({ lambda, intercept, coefficients: coefficientsOf(pilot), p, names: null }, design);

  const replicates = Array.from({ length: draws }, (_, draw) => {
    const random = new RandomStream(seed, 'bootstrap', draw);
    const probe = Float64Array.from(centre, () => random.normal());
    return { ...model.shared, y: probe.map((z, i) => centre[i] + sigma * z), alpha: 1, lambdas, refit: true, probe };
  });
  const paths = await solveModel(fitting, replicates, 'projections');
  for (const [draw, { dfs, products }] of paths.entries()) {
    // μ̂ − μ̃ is σz less the residual.
    const squares = replicates[draw].probe.reduce((sum, z) => sum + z * z, 0);
    for (let step = 0; step < excess.length; step++) {
      excess[step] += (squares - products[step] / sigma - dfs[step] - Number(model.settings.intercept)) / draws;
    }
  }
  return { excess, kkt: worstKkt(paths) };
}
