import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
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
    const model = new QuadraticModel(set, moving, penalty);
    const step = model.minimise();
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
      if (gain >= 0.51 * model.curvatureAlong(move)) break;
    }
    for (let k = 0; k < moving.length; k++) {
      moving[k].beta += f64[move + k];
      moving[k].sign = Math.sign(moving[k].beta);
    }
    return moving.filter((member) => member.sign !== 0);
  });
}

/** The objective over some members, with their signs held. Its vectors are on the heap. */
class QuadraticModel {
  private readonly columns: number;
  private readonly ridges: number;
  private readonly remainder: number;
  private readonly image: number;
  private readonly size: number;
  private readonly length: number;

  constructor(set: WorkingSet, members: Member[], penalty: Penalty) {
    this.size = members.length;
    this.length = set.view.length;
    this.columns = heap.allocateList(this.size);
    this.ridges = heap.reserve(this.size);
    this.remainder = heap.reserve(this.size);
    this.image = heap.reserve(this.length);
    const { f64, i32 } = heap;
    for (let k = 0; k < this.size; k++) {
      i32[2 * this.columns + k] = members[k].column;
      f64[this.ridges + k] = penalty.l2 * members[k].l2Weight;
      f64[this.remainder + k] = members[k].slope(penalty);
    }
  }

  /** dᵀHd. Leaves Zd in `image`. */
  curvatureAlong(direction: number): number {
    const { size, length, image, ridges } = this;
    const { f64 } = heap;
    f64.fill(0, image, image + length);
    kernels.combine(this.columns, size, direction, length, image);
    let curvature = heap.dot(image, image, length);
    for (let k = 0; k < size; k++) curvature += f64[ridges + k] * f64[direction + k] * f64[direction + k];
    return curvature;
  }

  /** The Newton step, by conjugate gradients. */
  minimise(): number {
    const { size, remainder, ridges } = this;
    const step = heap.allocate(size);
    const direction = heap.reserve(size);
    const products = heap.reserve(size);
    const { f64 } = heap;
    f64.copyWithin(direction, remainder, remainder + size);
    let squares = heap.dot(remainder, remainder, size);
    // The support is still a guess, so a hundredfold gain is enough for one step.
    const enough = 1e-4 * squares;
    for (let iteration = 0; iteration < 4 * this.length && squares > enough; iteration++) {
      const length = squares / this.curvatureAlong(direction);
      kernels.dots(this.columns, size, this.image, this.length, products);
      let next = 0;
      for (let k = 0; k < size; k++) {
        const along = length * f64[direction + k];
        const left = f64[remainder + k] - length * f64[products + k] - f64[ridges + k] * along;
        f64[step + k] += along;
        f64[remainder + k] = left;
        next += left * left;
      }
      const carry = next / squares;
      for (let k = 0; k < size; k++) f64[direction + k] = f64[remainder + k] + carry * f64[direction + k];
      squares = next;
    }
    return step;
  }
}
