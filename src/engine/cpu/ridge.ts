import type { Matrix } from '../../data/matrix.ts';
import type { Batch, Fit, Path, RidgeReplicate, Settings } from '../backend.ts';
import { penaltyLevels, RULES, stopsEarly } from '../problem.ts';
import { RidgeSystem } from './ridge-system.ts';
import { View } from './view.ts';

/** With the GPU's Gram matrix as a draft, the CPU is spared that product. */
type DraftedReplicate = RidgeReplicate & { draft?: Float32Array };

export function solveRidge(
  matrix: Matrix,
  batch: Settings<Batch<RidgeReplicate>>,
  replicate: DraftedReplicate,
): Path<'coefficients'> {
  const { lambdas } = replicate;
  const view = new View(matrix, replicate, batch);
  const system = new RidgeSystem(view, replicate.draft);
  const { live } = system;
  const { scale } = view.response;
  const gradients = view.products(view.target);
  const pull = (j: number) => (Math.abs(gradients[j]) * view.spread(j)) / view.penaltyFactor(j);
  const nullGradient = live.reduce((largest, j) => Math.max(largest, pull(j)), 0);
  const levels =
    lambdas === 'minimal'
      ? [system.smallestEigenvalue()]
      : penaltyLevels({ lambdas, alpha: 0 }, batch.grid, scale, nullGradient);

  function fitAt(level: number): Omit<Fit, 'lambda'> {
    if (nullGradient === 0) return { devianceRatio: 0, kkt: 0, ...view.unscale([], []) };
    const coefficients = system.solve(level);
    const { devianceRatio, violation } = system.assess(coefficients, level);
    const scaled = live.map((j) => coefficients[j]);
    return { devianceRatio, kkt: violation / (RULES.KKT_FLOOR * nullGradient), ...view.unscale(live, scaled) };
  }

  const fits: Fit[] = [];
  for (const [step, level] of levels.entries()) {
    fits.push({ lambda: lambdas instanceof Float64Array ? lambdas[step] : level * scale, ...fitAt(level) });
    if (!lambdas && stopsEarly(step + 1, fits[step].devianceRatio, fits[step - 1]?.devianceRatio)) break;
  }
  return { fits, kkt: fits.reduce((worst, fit) => Math.max(worst, fit.kkt), 0) };
}
