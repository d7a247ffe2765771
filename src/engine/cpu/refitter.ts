import { heap } from '../../linalg/heap.ts';
import type { Solution } from './follower.ts';
import { SupportFactor } from './support-factor.ts';
import type { View } from './view.ts';
import { type Penalty, WorkingSet } from './working-set.ts';

const NO_PENALTY: Penalty = { l1: 0, l2: 0, scale: 1, goal: 0, slack: 1 };

/** Least squares on each support along a path. A column that the others span is left out. */
export class Refitter {
  private readonly set: WorkingSet;
  private readonly factor: SupportFactor;

  constructor(view: View) {
    this.set = new WorkingSet(view);
    this.factor = new SupportFactor(this.set, false);
  }

  refit({ support: wanted, kkt }: Solution): Solution {
    const { set, factor } = this;
    const { support } = factor;
    const entering = new Set(wanted.map(({ position }) => position));
    for (let k = support.length - 1; k >= 0; k--) {
      if (entering.delete(support[k].position)) continue;
      support[k].sign = 0;
      factor.remove(k);
    }
    set.evict(() => true);
    for (const member of set.admit([...entering].sort((a, b) => a - b))) {
      if (factor.append(member, false) !== 'refused') member.sign = 1;
    }
    set.subtract(support, set.residual);
    // The second step recovers the digits that the normal equations lose.
    for (let round = 0; round < 2; round++) {
      set.updateGradients(support);
      factor.newtonStep(
        support.map((member) => member.gradient),
        NO_PENALTY,
      );
      for (const [k, member] of support.entries()) member.beta += heap.f64[set.values + k];
      set.subtract(support, set.residual);
    }
    return { support, size: support.length, df: support.length, residual: set.residual, kkt };
  }
}
