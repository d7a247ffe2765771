import { type Matrix, roundUp } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { Tridiagonal } from '../../linalg/tridiagonal.ts';
import type { Batch, Fit, Path, RidgeReplicate, Settings } from '../backend.ts';
import { penaltyLevels, RULES, stopsEarly } from '../problem.ts';
import { View } from './view.ts';

/** An eigenvalue below this share of the largest is zero. */
const ZERO_EIGENVALUE = 1e-10;
/** Columns multiplied at a time: few enough to stay in the first-level cache at a hundred rows. */
const PANEL_COLUMNS = 48;

/** What the GPU found: the row-space solution (ZC⁻¹Zᵀ + l2·I)⁻¹r at each penalty, with a value for every row. */
export interface RidgeDraft {
  levels: ArrayLike<number>;
  duals: Float32Array[];
}

export type DraftedRidge = RidgeReplicate & { draft?: RidgeDraft };

/** Ridge on a view, through whichever is smaller of its two Gram matrices. They share their nonzero eigenvalues. */
export class RidgeSystem {
  /** 1/√cⱼ, which makes the penalty the same for every column; 0 for a constant column. */
  private readonly stretches: Float64Array;
  /** The positions that are not constant. */
  readonly live: number[] = [];
  private readonly wide: boolean;
  private reduced: Tridiagonal | undefined;

  constructor(private readonly view: View) {
    this.stretches = new Float64Array(view.width);
    for (let j = 0; j < view.width; j++) {
      if (view.norm(j) === 0) continue;
      this.stretches[j] = view.spread(j) / Math.sqrt(view.penaltyFactor(j));
      this.live.push(j);
    }
    this.wide = this.live.length >= view.rows.length;
  }

  smallestEigenvalue(): number {
    if (this.live.length === 0) return 0;
    const gram = this.gram();
    const largest = gram.eigenvalue(Math.min(this.live.length, this.view.rows.length) - 1, 0.01);
    return gram.eigenvalue(gram.countBelow(ZERO_EIGENVALUE * largest), 1e-13);
  }

  solve(l2: number): Float64Array {
    const { view, live, stretches } = this;
    if (live.length === 0) return new Float64Array(view.width);
    const gram = this.gram();
    return heap.scoped(() => {
      if (this.wide) {
        const dual = heap.copyOf(heap.f64.slice(view.target, view.target + view.length));
        gram.solve(l2, dual);
        return this.fromDual(dual);
      }
      const coefficients = view.products(view.target);
      const solution = heap.copyOf(live.map((j) => coefficients[j] * stretches[j]));
      gram.solve(l2, solution);
      for (let k = 0; k < live.length; k++) coefficients[live[k]] = heap.f64[solution + k] * stretches[live[k]];
      return coefficients;
    });
  }

  fromDual(dual: number): Float64Array {
    const coefficients = this.view.products(dual);
    for (let j = 0; j < coefficients.length; j++) coefficients[j] *= this.stretches[j] ** 2;
    return coefficients;
  }

  /** The deviance ratio of `coefficients`, and their largest violation. */
  assess(coefficients: Float64Array, l2: number): { devianceRatio: number; violation: number } {
    const { view, stretches } = this;
    return heap.scoped(() => {
      const residual = view.residualOf(coefficients);
      const gradients = view.products(residual);
      let violation = 0;
      for (const j of this.live) {
        const slope = gradients[j] - (l2 * coefficients[j]) / stretches[j] ** 2;
        violation = Math.max(violation, Math.abs(slope) * view.spread(j));
      }
      return { devianceRatio: 1 - heap.dot(residual, residual, view.length), violation };
    });
  }

  private gram(): Tridiagonal {
    if (this.reduced) return this.reduced;
    const size = this.wide ? this.view.rows.length : this.live.length;
    const stride = roundUp(size, 4);
    const gram = heap.allocate(stride * stride);
    heap.scoped(() => (this.wide ? this.multiplyRows(gram, stride) : this.multiplyColumns(gram, stride)));
    const { f64 } = heap;
    for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) f64[gram + j * stride + i] = f64[gram + i * stride + j];
    this.reduced = new Tridiagonal(gram, stride, size);
    return this.reduced;
  }

  private multiplyRows(gram: number, stride: number): void {
    const panel = heap.allocateVectors(PANEL_COLUMNS, stride);
    for (let first = 0; first < this.live.length; first += PANEL_COLUMNS) {
      const count = Math.min(PANEL_COLUMNS, this.live.length - first);
      for (let c = 0; c < count; c++) this.load(first + c, panel.first + c * stride);
      kernels.addOuter(panel.list, panel.list, count, stride, gram, stride, 1);
    }
  }

  private multiplyColumns(gram: number, stride: number): void {
    const { length } = this.view;
    const { first, list } = heap.allocateVectors(this.live.length, length);
    for (let c = 0; c < this.live.length; c++) {
      this.load(c, first + c * length);
      kernels.dots(list, c + 1, first + c * length, length, gram + c * stride);
      heap.f64.fill(0, gram + c * stride + c + 1, gram + (c + 1) * stride);
    }
  }

  private load(index: number, out: number): void {
    const position = this.live[index];
    this.view.load(position, out, this.stretches[position]);
  }
}

/** Solves a ridge path. A draft is kept at each λ where it meets the tolerance in f64. */
export function solveRidge(matrix: Matrix, batch: Settings<Batch<RidgeReplicate>>, replicate: DraftedRidge): Path<'coefficients'> {
  const { lambdas, draft } = replicate;
  const view = new View(matrix, replicate, batch);
  const system = new RidgeSystem(view);
  const { live } = system;
  const gradients = view.products(view.target);
  const pull = (j: number) => (Math.abs(gradients[j]) * view.spread(j)) / view.penaltyFactor(j);
  const nullGradient = live.reduce((largest, j) => Math.max(largest, pull(j)), 0);
  const minimal = lambdas === 'minimal';
  const levels = minimal ? [0] : penaltyLevels({ lambdas, alpha: 0 }, batch.grid, view.response.scale, nullGradient);

  function fitOf(coefficients: Float64Array, level: number): Fit {
    const { devianceRatio, violation } = system.assess(coefficients, level);
    const scaled = live.map((j) => coefficients[j]);
    const kkt = violation / (RULES.KKT_FLOOR * nullGradient);
    return { lambda: level * view.response.scale, devianceRatio, kkt, ...view.unscale(live, scaled) };
  }

  function fitAt(step: number): Fit {
    if (nullGradient === 0) {
      return { lambda: levels[step] * view.response.scale, devianceRatio: 0, kkt: 0, ...view.unscale([], []) };
    }
    if (draft?.duals[step]) {
      const dual = view.rows.map((row) => draft.duals[step][row]);
      const coefficients = heap.scoped(() => system.fromDual(heap.copyOf(dual, view.length)));
      const drafted = fitOf(coefficients, (minimal ? draft.levels : levels)[step]);
      if (drafted.kkt <= batch.tolerance) return drafted;
    }
    const level = minimal ? system.smallestEigenvalue() : levels[step];
    return fitOf(system.solve(level), level);
  }

  const fits: Fit[] = [];
  for (let step = 0; step < levels.length; step++) {
    fits.push(fitAt(step));
    if (lambdas instanceof Float64Array) fits[step].lambda = lambdas[step];
    else if (stopsEarly(step + 1, fits[step].devianceRatio, fits[step - 1]?.devianceRatio)) break;
  }
  return { fits, kkt: fits.reduce((worst, fit) => Math.max(worst, fit.kkt), 0) };
}
