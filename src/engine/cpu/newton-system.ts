import { conjugateGradients, type Operator } from '../../linalg/conjugate-gradients.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { Member, WorkingSet } from './working-set.ts';

/** A penalty's Hessian D. Its preconditioner is for the whole system. */
export type PenaltyCurvature = Omit<Operator, 'size'>;

/** The Hessian ZᵀZ + D over some members. It is never formed. The caller frees what this puts on the heap. */
export class NewtonSystem implements Operator {
  readonly size: number;
  readonly precondition: Operator['precondition'];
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
    this.precondition = penalty.precondition;
    this.length = set.view.length;
    this.columns = heap.allocateList(this.size);
    this.image = heap.reserve(this.length);
    this.curved = heap.reserve(this.size);
    const { i32 } = heap;
    for (let k = 0; k < this.size; k++) i32[2 * this.columns + k] = members[k].column;
  }

  /** ‖Z·direction‖² */
  lossCurvatureAlong(direction: number): number {
    this.project(direction);
    return kernels.dot(this.image, this.image, this.length);
  }

  curvatureAlong(direction: number): number {
    this.penalty.multiply(direction, this.curved);
    return this.lossCurvatureAlong(direction) + kernels.dot(direction, this.curved, this.size);
  }

  multiply(direction: number, out: number): void {
    const { size, curved } = this;
    this.penalty.multiply(direction, curved);
    this.project(direction);
    kernels.dots(this.columns, size, this.image, this.length, out);
    kernels.addScaled(out, 1, curved, size, out);
  }

  /** The Newton step. The support is still a guess, so a hundredfold gain is enough. */
  solve(slopes: number): number {
    const remainder = heap.reserve(this.size);
    heap.f64.copyWithin(remainder, slopes, slopes + this.size);
    const goal = Math.sqrt(kernels.dot(remainder, remainder, this.size)) / 100;
    return conjugateGradients(this, remainder, goal, 4 * this.length).solution;
  }

  private project(direction: number): void {
    const { image, length } = this;
    heap.f64.fill(0, image, image + length);
    kernels.combine(this.columns, this.size, direction, length, image);
  }
}
