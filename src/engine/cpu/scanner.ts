import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { strongest } from '../../linalg/top-k.ts';
import { Sketcher } from './sketch.ts';
import type { View } from './view.ts';

/** Marks a variable that is in the working set or may never enter. No update lifts it to a threshold. */
const CLOSED = Number.NEGATIVE_INFINITY;

/**
 * Finds the variables outside the working set that may violate optimality, without a pass in f64.
 *
 * It keeps a proven ceiling on each variable's pull, |gradient|/aⱼ. When the residual moves, the
 * ceilings rise by as much as Cauchy–Schwarz allows. Those that reach the threshold are measured
 * again in 16 bits, with the rounding error added. The caller checks the survivors exactly.
 */
export class Scanner {
  // On the heap, with one value for each position.
  private readonly ceilings: number;
  /** 1/aⱼ */
  private readonly leverages: number;
  /** 1/(aⱼ·normⱼ), which turns a product with the matrix's own column into a pull. */
  private readonly gains: number;
  private readonly centres: number;
  private readonly positions: number;

  private readonly lastResidual: number;
  private readonly sketcher: Sketcher;
  /** The unpenalised variables. They belong in the working set from the start. */
  readonly unpenalised: number[] = [];
  largestLeverage = 0;

  constructor(
    private readonly view: View,
    excluded: number[],
  ) {
    const { width } = view;
    this.ceilings = heap.allocate(width);
    this.leverages = heap.allocate(width);
    this.gains = heap.allocate(width);
    this.centres = heap.allocate(width);
    this.positions = heap.allocateList(width);
    this.lastResidual = heap.allocate(view.length);
    this.sketcher = new Sketcher(view);
    const { f64 } = heap;
    for (const position of excluded) this.close(position);
    for (let j = 0; j < width; j++) {
      const norm = view.norm(j);
      const factor = view.penaltyFactor(j);
      if (norm > 0 && factor === 0 && this.isOpen(j)) this.unpenalised.push(j);
      if (norm === 0 || factor === 0) this.close(j);
      else {
        const leverage = view.spread(j) / factor;
        f64[this.leverages + j] = leverage;
        f64[this.gains + j] = leverage / norm;
        f64[this.centres + j] = view.centre(j);
        if (leverage > this.largestLeverage) this.largestLeverage = leverage;
      }
    }
  }

  isOpen(position: number): boolean {
    return heap.f64[this.ceilings + position] !== CLOSED;
  }

  close(position: number): void {
    heap.f64[this.ceilings + position] = CLOSED;
  }

  /** Takes back a variable from the working set. The next scan measures it. */
  reopen(position: number): void {
    heap.f64[this.ceilings + position] = Number.MAX_VALUE;
  }

  /**
   * Up to `quota` variables whose pull may exceed `threshold`, and a ceiling on the pull of all others.
   * The strongest are preferred. The result is in ascending order.
   */
  scan(residual: number, threshold: number, quota: number): { found: number[]; rest: number } {
    const count = this.measure(residual, this.raiseCeilings(residual, threshold), threshold);
    const { i32, f64 } = heap;
    const positions = 2 * this.positions;
    const found: number[] = [];
    if (count <= quota) {
      for (let c = 0; c < count; c++) found.push(i32[positions + c]);
      return { found, rest: threshold };
    }
    const pulls = new Float64Array(count);
    for (let c = 0; c < count; c++) pulls[c] = f64[this.ceilings + i32[positions + c]];
    let rest = Number.POSITIVE_INFINITY;
    for (const c of strongest(pulls, quota)) {
      found.push(i32[positions + c]);
      rest = Math.min(rest, pulls[c]);
    }
    return { found, rest };
  }

  /** Allows for the residual's movement, and lists the variables that now need measuring. */
  private raiseCeilings(residual: number, threshold: number): number {
    const { lastResidual } = this;
    const { length, width } = this.view;
    const { f64 } = heap;
    // Along a path the residual mostly shrinks, which lowers every gradient in proportion.
    const overlap = kernels.dot(residual, lastResidual, length) / kernels.dot(lastResidual, lastResidual, length);
    const shrink = overlap > 1e-3 ? Math.min(overlap, 1) : 1e-3;
    let squares = 0;
    for (let i = 0; i < length; i++) {
      const moved = f64[residual + i] - shrink * f64[lastResidual + i];
      squares += moved * moved;
      f64[lastResidual + i] = f64[residual + i];
    }
    const drift = Math.sqrt(squares);
    return kernels.raiseBounds(this.ceilings, this.leverages, width, shrink, drift, threshold, this.positions);
  }

  /** Renews the ceilings of the listed variables, and cuts the list down to those still above `threshold`. */
  private measure(residual: number, count: number, threshold: number): number {
    if (count === 0) return 0;
    if (this.view.compressed) return this.measureExactly(residual, count, threshold);
    const { positions, sketcher } = this;
    sketcher.multiply(residual, positions, count);
    const { products, unit, sum, error } = sketcher;
    const { ceilings, gains, centres } = this;
    return kernels.resetBounds(ceilings, gains, centres, positions, products, count, unit, sum, error, threshold);
  }

  private measureExactly(residual: number, count: number, threshold: number): number {
    const products = this.view.products(residual);
    const { f64, i32 } = heap;
    const listed = i32.subarray(2 * this.positions, 2 * this.positions + count);
    for (const j of listed) f64[this.ceilings + j] = Math.abs(products[j]) * f64[this.leverages + j];
    const above = listed.filter((j) => f64[this.ceilings + j] > threshold);
    listed.set(above);
    return above.length;
  }
}
