import { Cholesky } from '../../linalg/cholesky.ts';
import { conjugateGradients, type Operator } from '../../linalg/conjugate-gradients.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { Member, WorkingSet } from './working-set.ts';

/** A smaller ridge, or none, is raised to this, since the inverse divides by it. */
const LEAST_RIDGE = 1e-4;
/** An error e in the rows' system leaves slopes of e/l2. They may be this share of those that came in. */
const INVERSE_ERROR = 1e-3;
/** Columns multiplied at a time, so that they stay in the cache. */
const PANEL_COLUMNS = 48;

/**
 * Inverts the Hessian ZᵀZ + l2·C of an elastic net with more variables than rows, through Woodbury's identity:
 * its inverse is C⁻¹(I − Zᵀ(K + l2·I)⁻¹ZC⁻¹)/l2, where K = ZC⁻¹Zᵀ has a row and a column for each sample.
 * K follows the support exactly. Its factor lags behind, and serves as a preconditioner.
 */
export class RowSystem implements Operator {
  readonly size: number;
  private readonly gram: { first: number; list: number };
  private readonly cholesky: Cholesky;
  private l2 = 0;
  private leastWeight = 0;
  /** Iterations that a fresh factor would have saved. */
  private wasted = 0;

  constructor(private readonly set: WorkingSet) {
    this.size = set.view.length;
    this.gram = heap.allocateVectors(this.size, this.size);
    this.cholesky = new Cholesky(this.size);
  }

  /** Forgets K, after the columns have changed. */
  rebuild(): void {
    this.leastWeight = 0;
  }

  /** Prepares for a step at the `wanted` l2, in which `entering` joins `support`. */
  prepare(support: Member[], entering: Member[], wanted: number): void {
    const { size, cholesky } = this;
    const { first } = this.gram;
    const l2 = Math.max(wanted, Number.EPSILON);
    this.l2 = l2;
    if (this.leastWeight * l2 < LEAST_RIDGE / 100) {
      this.leastWeight = LEAST_RIDGE / l2;
      this.wasted = Number.POSITIVE_INFINITY;
      heap.f64.fill(0, first, first + size * size);
      this.update(support, 1);
    }
    this.update(entering, 1);
    // A factorisation costs about this many iterations.
    if (this.wasted < size / 4) return;
    this.wasted = cholesky.size = 0;
    const column = heap.reserve(size);
    for (let i = 0; i < size; i++) {
      heap.f64.copyWithin(column, first + i * size, first + i * size + i);
      cholesky.append(column, Math.max(cholesky.pivot(column, heap.f64[first + i * size + i] + l2), l2));
    }
  }

  /** Adds members to K, or takes them out. */
  update(members: Member[], sign: 1 | -1): void {
    const { size } = this;
    for (let start = 0; start < members.length; start += PANEL_COLUMNS) {
      heap.scoped(() => {
        const panel = members.slice(start, start + PANEL_COLUMNS);
        const scaled = heap.allocateVectors(panel.length, size);
        for (const [c, member] of panel.entries()) {
          const copy = scaled.first + c * size;
          kernels.addScaled(copy, sign / this.weightOf(member), member.column, size, copy);
        }
        kernels.addOuter(this.set.listOf(panel), scaled.list, panel.length, size, this.gram.first, size, 0);
      });
    }
  }

  /** out ← the Hessian's inverse times `vector`, for the members that are in K. */
  invert(members: Member[], vector: number, out: number): void {
    const { set, size, l2 } = this;
    heap.scoped(() => {
      const image = heap.allocate(size);
      for (let k = 0, { f64 } = heap; k < members.length; k++)
        f64[set.values + k] = f64[vector + k] / this.weightOf(members[k]);
      set.multiply(members, image);
      const goal = INVERSE_ERROR * l2 * Math.sqrt(kernels.dot(vector, vector, members.length));
      const { solution, iterations } = conjugateGradients(this, image, goal, size);
      this.wasted += Math.max(0, iterations - 2);
      set.multiplyTransposed(members, solution);
      for (let k = 0, { f64 } = heap; k < members.length; k++)
        f64[out + k] = (f64[vector + k] - f64[set.values + k]) / (l2 * this.weightOf(members[k]));
    });
  }

  multiply(vector: number, out: number): void {
    const { size, l2 } = this;
    kernels.dots(this.gram.list, size, vector, size, out);
    kernels.addScaled(out, l2, vector, size, out);
  }

  precondition(vector: number, out: number): void {
    heap.f64.copyWithin(out, vector, vector + this.size);
    this.cholesky.solve(out);
  }

  private weightOf({ l2Weight }: Member): number {
    return Math.max(l2Weight, this.leastWeight);
  }
}
