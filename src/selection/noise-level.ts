import type { Fit } from '../engine/backend.ts';
import type { Fitting } from '../estimators/paths.ts';
import { heldOutLosses, lossCurve } from './cross-validate.ts';
import { drawFolds, foldsOf } from './folds.ts';
import type { LassoCandidates } from './lasso-candidates.ts';

export const NOISE_FOLDS = 10;

/**
 * Estimates σ at the λ that cross-validation's one-standard-error rule picks. With far more variables
 * than samples, only held-out samples can tell a fit from noise.
 */
export async function estimateSigma(fitting: Fitting, y: Float64Array, candidates: LassoCandidates, seed: number) {
  const { n } = fitting.design;
  const { lambdas, shrunken, refits, squaresOf, dfOf } = candidates;
  const weights = new Float64Array(n).fill(1 / n);
  const repeats = [foldsOf(drawFolds(weights, Math.min(NOISE_FOLDS, n), seed, 0), weights)];
  const { losses, kkt } = await heldOutLosses(fitting, y, [1], [lambdas], repeats);
  const { index1se } = lossCurve(1, Array.from(lambdas), repeats, losses[0]);

  // Shrinkage leaves signal in the residuals, and refitting takes noise out of them. The truth lies between.
  const varianceOf = (fit: Fit) => squaresOf(fit) / (n - dfOf(fit));
  const variance = Math.sqrt(varianceOf(shrunken[index1se]) * varianceOf(refits[index1se]));
  // Too small a σ costs far more than too large a one, so the variance is raised by its standard error.
  return { sigma: Math.sqrt(variance * (1 + Math.sqrt(2 / (n - dfOf(refits[index1se]))))), kkt };
}
