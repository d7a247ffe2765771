import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { Member, WorkingSet } from './working-set.ts';

/** A penalty's Hessian D, acting on vectors on the heap. */
export interface PenaltyCurvature {
  /** out ← D·vector */
  multiply(vector: number, out: number): void;
  /** out ← (I + D)⁻¹·vector, where D is uneven enough to slow convergence. */
  precondition?(vector: number, out: number): void;
}

/** The Hessian ZᵀZ + D over some members. It is never formed. The caller frees what this puts on the heap. */
export class NewtonSystem {
  private readonly size: number;
  private readonly length: number;
  private readonly columns: number;
  private readonly image: number;
  private readonly curved: number;

  constructor(
    set: WorkingSet,
    members: Member[],
    private readonly penalty: PenaltyCurvature,
  ) {
    this.size = members.length;
    this.length = set.view.length;
    this.columns = heap.allocateList(this.size);
    this.image = heap.reserve(this.length);
    this.curved = heap.reserve(this.size);
    const { i32 } = heap;
    for (let k = 0; k < this.size; k++) i32[2 * this.columns + k] = members[k].column;
  }

  /** ‖Z·direction‖² */
  lossCurvatureAlong(direction: number): number {
    const { image, length } = this;
    heap.f64.fill(0, image, image + length);
    kernels.combine(this.columns, this.size, direction, length, image);
    return heap.dot(image, image, length);
  }

  curvatureAlong(direction: number): number {
    this.penalty.multiply(direction, this.curved);
    return this.lossCurvatureAlong(direction) + heap.dot(direction, this.curved, this.size);
  }

  /** The Newton step, by conjugate gradients. The support is still a guess, so a hundredfold gain is enough. */
  solve(slopes: number[]): number {
    const { size, curved, penalty } = this;
    const remainder = heap.copyOf(slopes);
    const scaled = penalty.precondition ? heap.reserve(size) : remainder;
    const step = heap.allocate(size);
    const direction = heap.allocate(size);
    const products = heap.reserve(size);
    const { f64 } = heap;
    let squares = Number.POSITIVE_INFINITY;
    let enough = 0;
    for (let iteration = 0; iteration < 4 * this.length; iteration++) {
      penalty.precondition?.(remainder, scaled);
      const next = heap.dot(remainder, scaled, size);
      if (next <= enough) break;
      enough ||= 1e-4 * next;
      const carry = next / squares;
      squares = next;
      for (let k = 0; k < size; k++) f64[direction + k] = f64[scaled + k] + carry * f64[direction + k];
      const length = squares / this.curvatureAlong(direction);
      if (!(length < 1e14)) break;
      kernels.dots(this.columns, size, this.image, this.length, products);
      for (let k = 0; k < size; k++) {
        f64[step + k] += length * f64[direction + k];
        f64[remainder + k] -= length * (f64[products + k] + f64[curved + k]);
      }
    }
    return step;
  }
}
