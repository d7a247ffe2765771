import { Cholesky } from '../../linalg/cholesky.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { Member, Penalty, WorkingSet } from './working-set.ts';

/** A smaller pivot means that the support already spans the column. */
const LEAST_PIVOT = 1e-11;
/** Up to this size, factoring afresh at each λ is cheaper than iterating with the old factor. */
const CHEAP_SIZE = 48;
/** A larger factor is kept until l2 has fallen by this ratio. */
const STALE_RATIO = 1.6;

/** The support's Hessian, ZᵀZ + l2·diag(c), as a Cholesky factor that follows the support. */
export class SupportFactor {
  /** In the factor's order. */
  readonly support: Member[] = [];
  private readonly cholesky: Cholesky;
  /** The l2 that the factor was built with. */
  private l2 = 0;
  /** Each member's products with those before it. Only an elastic net needs them, as its l2 changes. */
  private readonly products: number[][] = [];

  constructor(
    private readonly set: WorkingSet,
    private readonly hasRidge: boolean,
  ) {
    this.cholesky = new Cholesky(Math.min(set.view.width, set.view.length));
  }

  /** Adds a member, unless the support spans it and it is not `forced`. */
  append(member: Member, forced: boolean): 'independent' | 'spanned' | 'refused' {
    const { set, support } = this;
    set.multiplyTransposed(support, member.column);
    const products = this.hasRidge ? support.map((_, k) => heap.f64[set.values + k]) : [];
    const pivot = this.cholesky.pivot(set.values, member.squares + this.l2 * member.l2Weight);
    const least = LEAST_PIVOT * member.squares;
    if (pivot < least && !forced) return 'refused';
    // A floored pivot makes the next step long and along the null direction, until a variable leaves.
    this.cholesky.append(set.values, Math.max(pivot, least));
    support.push(member);
    this.products.push(products);
    return pivot < least ? 'spanned' : 'independent';
  }

  remove(index: number): void {
    this.cholesky.remove(index);
    this.support.splice(index, 1);
    this.products.splice(index, 1);
    for (let k = index; k < this.products.length && this.hasRidge; k++) this.products[k].splice(index, 1);
  }

  /** Factors afresh, after the columns have changed. */
  rebuild(l2: number): void {
    const { set, support, cholesky } = this;
    const stride = (support.length + 4) & ~3;
    this.l2 = l2;
    cholesky.size = 0;
    this.products.length = support.length;
    // The factor has held this many before, so it needs no more room inside the scope.
    heap.scoped(() => {
      const gram = heap.allocate(stride * stride);
      set.addGram(support, gram, stride);
      for (const [k, member] of support.entries()) {
        this.products[k] = this.hasRidge ? Array.from(heap.f64.subarray(gram + k * stride, gram + k * stride + k)) : [];
        this.extend(member, gram + k * stride);
      }
    });
  }

  private extend({ squares, l2Weight }: Member, products: number): void {
    const pivot = this.cholesky.pivot(products, squares + this.l2 * l2Weight);
    this.cholesky.append(products, Math.max(pivot, LEAST_PIVOT * squares));
  }

  /** Prepares for a new l2. */
  retune(l2: number): void {
    const { support, cholesky } = this;
    if (l2 === this.l2 || (support.length > CHEAP_SIZE && l2 < this.l2 && this.l2 < STALE_RATIO * l2)) return;
    this.l2 = l2;
    cholesky.size = 0;
    const column = this.set.values;
    for (let k = 0; k < support.length; k++) {
      const { f64 } = heap;
      const products = this.products[k];
      for (let i = 0; i < k; i++) f64[column + i] = products[i];
      this.extend(support[k], column);
    }
  }

  /** Writes the Newton step for the support's `slopes` to the set's scratch values. */
  newtonStep(slopes: number[], penalty: Penalty): void {
    const { f64 } = heap;
    const { values } = this.set;
    for (let k = 0; k < slopes.length; k++) f64[values + k] = slopes[k];
    this.cholesky.solve(values);
    if (penalty.l2 !== this.l2) heap.scoped(() => this.correctForStaleFactor(slopes, penalty));
  }

  /**
   * Conjugate gradients, preconditioned by the factored matrix M. The Hessian is M plus a diagonal,
   * and M times each direction follows from the recurrence, so an iteration costs one solve.
   */
  private correctForStaleFactor(slopes: number[], penalty: Penalty): void {
    const { support } = this;
    const size = support.length;
    const solved = this.set.values;
    const step = heap.allocate(5 * size);
    const [remainder, direction, image, curved] = [1, 2, 3, 4].map((k) => step + k * size);
    const { f64 } = heap;
    const gap = penalty.l2 - this.l2;
    for (let k = 0; k < size; k++) f64[remainder + k] = slopes[k];
    let progress = Number.POSITIVE_INFINITY;
    for (let iteration = 0; iteration < 40; iteration++) {
      const next = kernels.dot(remainder, solved, size);
      const carry = next / progress;
      progress = next;
      let curvature = 0;
      for (let k = 0; k < size; k++) {
        f64[direction + k] = f64[solved + k] + carry * f64[direction + k];
        f64[image + k] = f64[remainder + k] + carry * f64[image + k];
        f64[curved + k] = f64[image + k] + gap * support[k].l2Weight * f64[direction + k];
        curvature += f64[direction + k] * f64[curved + k];
      }
      if (!(curvature > 0)) break;
      const length = progress / curvature;
      let settled = true;
      for (let k = 0; k < size; k++) {
        f64[step + k] += length * f64[direction + k];
        f64[remainder + k] -= length * f64[curved + k];
        f64[solved + k] = f64[remainder + k];
        settled &&= Math.abs(f64[remainder + k]) < support[k].allowance(penalty) / 2;
      }
      if (settled) break;
      this.cholesky.solve(solved);
    }
    f64.copyWithin(solved, step, step + size);
  }
}
