import { heap } from '../../linalg/heap.ts';
import type { Member, Penalty, WorkingSet } from './working-set.ts';

/**
 * One step for an elastic net whose support is far larger than its number of rows. It solves for
 * the Newton step by conjugate gradients, never forming the Hessian, and stops at zero every
 * variable that would change sign, halving the step until the objective falls. Returns the new support.
 */
export function stepWithoutFactor(set: WorkingSet, support: Member[], entering: Member[], penalty: Penalty): Member[] {
  for (const member of entering) member.sign = Math.sign(member.gradient);
  const moving = [...support, ...entering];
  return heap.scoped(() => {
    const image = heap.reserve(set.view.length);
    const step = conjugateGradients(set, moving, penalty, image);
    let move = step;
    for (let length = 1; length > 1e-12; length /= 2) {
      move = step.map((change, k) => {
        const { sign, beta, l1Weight } = moving[k];
        return penalty.l1 * l1Weight > 0 && sign * (beta + length * change) < 0 ? -beta : length * change;
      });
      const gain = moving.reduce((sum, member, k) => sum + member.slope(penalty) * move[k], 0);
      if (gain >= 0.51 * curvatureAlong(set, moving, move, penalty, image)) break;
    }
    moving.forEach((member, k) => {
      member.beta += move[k];
      member.sign = Math.sign(member.beta);
    });
    return moving.filter((member) => member.sign !== 0);
  });
}

/** dᵀHd. Leaves Zd in `image`. */
function curvatureAlong(set: WorkingSet, members: Member[], d: Float64Array, { l2 }: Penalty, image: number): number {
  heap.f64.set(d, set.values);
  heap.f64.fill(0, image, image + set.view.length);
  set.multiply(members, image);
  let curvature = heap.dot(image, image, set.view.length);
  for (let k = 0; k < d.length; k++) curvature += l2 * members[k].l2Weight * d[k] * d[k];
  return curvature;
}

function conjugateGradients(set: WorkingSet, members: Member[], penalty: Penalty, image: number): Float64Array {
  const remainder = Float64Array.from(members, (member) => member.slope(penalty));
  const direction = remainder.slice();
  const step = new Float64Array(members.length);
  let squares = remainder.reduce((sum, value) => sum + value * value, 0);
  // The support is still a guess, so a hundredfold gain is enough for one step.
  const enough = 1e-4 * squares;
  for (let iteration = 0; iteration < 4 * set.view.length && squares > enough; iteration++) {
    const length = squares / curvatureAlong(set, members, direction, penalty, image);
    set.multiplyTransposed(members, image);
    const { f64 } = heap;
    let next = 0;
    for (let k = 0; k < step.length; k++) {
      step[k] += length * direction[k];
      remainder[k] -= length * (f64[set.values + k] + penalty.l2 * members[k].l2Weight * direction[k]);
      next += remainder[k] * remainder[k];
    }
    for (let k = 0; k < step.length; k++) direction[k] = remainder[k] + (next / squares) * direction[k];
    squares = next;
  }
  return step;
}
