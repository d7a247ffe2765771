import { heap } from '../../linalg/heap.ts';
import { NewtonSystem } from './newton-system.ts';
import type { Member, Penalty, WorkingSet } from './working-set.ts';

/**
 * One step for an elastic net whose support is far larger than its number of rows. It solves for
 * the Newton step by conjugate gradients, never forming the Hessian, and stops at zero every
 * variable that would change sign, halving the step until the objective falls. Returns the new support.
 */
export function stepWithoutFactor(set: WorkingSet, support: Member[], entering: Member[], penalty: Penalty): Member[] {
  for (const member of entering) member.sign = Math.sign(member.gradient);
  const moving = support.concat(entering);
  return heap.scoped(() => {
    const ridges = moving.map((member) => penalty.l2 * member.l2Weight);
    const system = new NewtonSystem(set, moving, {
      multiply(vector, out) {
        const { f64 } = heap;
        for (let k = 0; k < ridges.length; k++) f64[out + k] = ridges[k] * f64[vector + k];
      },
    });
    const step = system.solve(moving.map((member) => member.slope(penalty)));
    const move = heap.allocate(moving.length);
    const { f64 } = heap;
    for (let length = 1; length > 1e-12; length /= 2) {
      let gain = 0;
      for (let k = 0; k < moving.length; k++) {
        const { sign, beta, l1Weight } = moving[k];
        const crosses = penalty.l1 * l1Weight > 0 && sign * (beta + length * f64[step + k]) < 0;
        f64[move + k] = crosses ? -beta : length * f64[step + k];
        gain += moving[k].slope(penalty) * f64[move + k];
      }
      if (gain >= 0.51 * system.curvatureAlong(move)) break;
    }
    for (let k = 0; k < moving.length; k++) {
      moving[k].beta += f64[move + k];
      moving[k].sign = Math.sign(moving[k].beta);
    }
    return moving.filter((member) => member.sign !== 0);
  });
}
