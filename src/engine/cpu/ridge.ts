import { heap } from '../../linalg/heap.ts';
import { RULES } from '../problem.ts';
import type { Follower, Solution } from './follower.ts';
import { RidgeSystem } from './ridge-system.ts';
import type { View } from './view.ts';

/** Ridge in closed form, so any level can be solved directly. */
export class RidgeFollower implements Follower {
  readonly nullGradient: number;
  private readonly system: RidgeSystem;
  private readonly residual: number;

  constructor(
    private readonly view: View,
    gram?: Float32Array,
  ) {
    this.system = new RidgeSystem(view, gram);
    this.residual = heap.allocate(view.length);
    const gradients = view.products(view.target);
    const pull = (j: number) => (Math.abs(gradients[j]) * view.spread(j)) / view.penaltyFactor(j);
    this.nullGradient = this.system.live.reduce((largest, j) => Math.max(largest, pull(j)), 0);
  }

  smallestEigenvalue(): number {
    return this.system.smallestEigenvalue();
  }

  solve(level: number): Solution {
    const { view, system, residual } = this;
    if (this.nullGradient === 0) return { support: [], size: 0, df: 0, residual: view.target, kkt: 0 };
    const coefficients = system.solve(level);
    view.subtract(coefficients, residual);
    const gradients = view.products(residual);
    let violation = 0;
    for (const j of system.live) {
      const spread = view.spread(j);
      violation = Math.max(
        violation,
        Math.abs(gradients[j] * spread - (level * view.penaltyFactor(j) * coefficients[j]) / spread),
      );
    }
    const support = system.live.map((position) => ({ position, beta: coefficients[position] }));
    const kkt = violation / (RULES.KKT_FLOOR * this.nullGradient);
    return { support, size: support.length, df: support.length, residual, kkt };
  }
}
