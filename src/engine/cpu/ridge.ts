import { heap } from '../../linalg/heap.ts';
import { RULES } from '../problem.ts';
import type { Follower, Solution } from './follower.ts';
import { type RidgeFit, RidgeSystem } from './ridge-system.ts';
import type { View } from './view.ts';

/** Levels that share a pass over the design. */
const LEVELS_AT_ONCE = 20;

/** Ridge in closed form, so any level can be solved directly. */
export class RidgeFollower implements Follower {
  readonly nullGradient: number;
  private readonly system: RidgeSystem;
  private readonly residual: number;
  /** The same at every level, but for its coefficients. */
  private readonly support: Solution['support'];
  private waiting: number[] = [];
  private ready: RidgeFit[] = [];

  constructor(
    private readonly view: View,
    gram?: Float32Array,
  ) {
    this.system = new RidgeSystem(view, gram);
    this.residual = heap.allocate(view.length);
    this.support = this.system.live.map((position) => ({ position, beta: 0 }));
    const gradients = view.products(view.target);
    const pull = (j: number) => (Math.abs(gradients[j]) * view.spread(j)) / view.penaltyFactor(j);
    this.nullGradient = this.system.live.reduce((largest, j) => Math.max(largest, pull(j)), 0);
  }

  smallestEigenvalue(): number {
    return this.system.smallestEigenvalue();
  }

  /** `solve` then takes these in turn. */
  plan(levels: ArrayLike<number>): void {
    this.waiting = Array.from(levels);
  }

  solve(): Solution {
    const { view, system, residual, support } = this;
    if (this.nullGradient === 0) return { support: [], size: 0, df: 0, residual: view.target, kkt: 0 };
    if (this.ready.length === 0) this.ready = system.solve(this.waiting.splice(0, LEVELS_AT_ONCE));
    const fit = this.ready.shift() as RidgeFit;
    for (const member of support) member.beta = fit.coefficients[member.position];
    heap.f64.set(fit.residual, residual);
    const kkt = fit.violation / (RULES.KKT_FLOOR * this.nullGradient);
    return { support, size: support.length, df: support.length, residual, kkt };
  }
}
