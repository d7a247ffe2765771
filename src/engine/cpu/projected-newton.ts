import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { NewtonSystem } from './newton-system.ts';
import type { RowSystem } from './row-system.ts';
import type { Member, Penalty, WorkingSet } from './working-set.ts';

/**
 * One step for an elastic net whose support is larger than its number of rows. It takes the Newton step,
 * and stops at zero every variable that would change sign, halving the step until the objective falls.
 * Returns the new support.
 */
export function projectedNewtonStep(
  set: WorkingSet,
  rows: RowSystem,
  support: Member[],
  entering: Member[],
  penalty: Penalty,
): Member[] {
  for (const member of entering) member.sign = member.gradient < 0 ? -1 : 1;
  const moving = support.concat(entering);
  const size = moving.length;
  rows.prepare(support, entering, penalty.l2);
  heap.scoped(() => {
    const slopes = heap.reserve(size);
    const move = heap.reserve(size);
    for (let k = 0, { f64 } = heap; k < size; k++) f64[slopes + k] = moving[k].slope(penalty);
    const system = new NewtonSystem(set, moving, {
      multiply(vector, out) {
        for (let k = 0, { f64 } = heap; k < size; k++) f64[out + k] = penalty.l2 * moving[k].l2Weight * f64[vector + k];
      },
      precondition: (vector, out) => rows.invert(moving, vector, out),
    });
    const step = system.solve(slopes);
    for (let length = 1; length > 1e-12; length /= 2) {
      const whole = stopAtZero(moving, penalty, step, length, move);
      if (whole || kernels.dot(slopes, move, size) >= 0.51 * system.curvatureAlong(move)) break;
    }
    for (let k = 0, { f64 } = heap; k < size; k++) moving[k].beta += f64[move + k];
  });
  const [staying, leaving]: Member[][] = [[], []];
  for (const member of moving) {
    member.sign = member.beta > 0 ? 1 : member.beta < 0 ? -1 : 0;
    (member.sign === 0 ? leaving : staying).push(member);
  }
  rows.update(leaving, -1);
  return staying;
}

/** move ← length·step, cut short for each variable that it would take past zero. True if there is none. */
function stopAtZero(members: Member[], { l1 }: Penalty, step: number, length: number, move: number): boolean {
  const { f64 } = heap;
  let whole = true;
  for (let k = 0; k < members.length; k++) {
    const { sign, beta, l1Weight } = members[k];
    const crosses = l1 * l1Weight > 0 && sign * (beta + length * f64[step + k]) < 0;
    f64[move + k] = crosses ? -beta : length * f64[step + k];
    whole &&= !crosses;
  }
  return whole;
}
