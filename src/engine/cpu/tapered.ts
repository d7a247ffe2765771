import type { Taper } from '../backend.ts';
import type { Member, Minimiser, Penalty, WorkingSet } from './working-set.ts';

const MOST_ROUNDS = 5000;

/**
 * SCAD and MCP by local linear approximation (Zou and Li 2008): a series of lassos, each weighted by the
 * penalty's slope at the last one's solution. Every round lowers the objective.
 */
export class TaperedSolver implements Minimiser {
  constructor(
    private readonly set: WorkingSet,
    private readonly lasso: Minimiser,
    private readonly taper: Taper,
  ) {}

  get support(): Member[] {
    return this.lasso.support;
  }

  solve(penalty: Penalty): void {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      this.lasso.solve(penalty);
      this.reweight(penalty.l1);
      if (this.set.excess(penalty) <= penalty.slack) return;
    }
  }

  private reweight(l1: number): void {
    const { view, members } = this.set;
    const { start, end } = this.taper;
    for (const member of members) {
      const factor = view.penaltyFactor(member.position);
      const size = member.beta === 0 ? 0 : Math.abs(member.beta) / (member.spread * l1 * factor);
      member.l1Weight = (factor / member.spread) * Math.min(Math.max((end - size) / (end - start), 0), 1);
    }
  }
}
