import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { logisticLoss, nullLogistic, sigmoid } from '../problem.ts';
import type { ActiveSetSolver } from './active-set.ts';
import type { Member, Minimiser, Penalty, WorkingSet } from './working-set.ts';

const MOST_ROUNDS = 200;
const LEAST_CURVATURE = 1e-9;
/** The largest that p·(1 − p) can be. With this curvature every step is downhill. */
const MOST_CURVATURE = 0.25;

/**
 * The logistic loss, by iteratively reweighted least squares. Each round hands the squared-loss solver a
 * quadratic with the exact gradient and the curvature u = p·(1 − p) of a recent fit: the set's columns are
 * multiplied by √u and centred again. A new curvature needs a new factorisation, so an old one is kept
 * until the rounds that it has cost outweigh that.
 */
export class LogisticSolver implements Minimiser {
  /** √w·(y − p), on the heap. */
  readonly residual: number;
  interceptSlope = 0;
  private readonly y: Float64Array;
  private readonly predictors: Float64Array;
  /** √u, and the intercept's column, √w·√u, on the heap. */
  private readonly roots: number;
  private readonly ones: number;
  private onesSquared = 0;
  /** The intercept that goes with the set's centred columns. */
  private level: number;
  private readonly nullLoss: number;
  private roundsSinceRenewal = 0;

  constructor(
    private readonly set: WorkingSet,
    private readonly squares: ActiveSetSolver,
  ) {
    const { rows, replicate, scaling, length } = set.view;
    const { intercept, loss } = nullLogistic(replicate, scaling.intercept);
    this.nullLoss = loss;
    this.level = intercept;
    this.y = Float64Array.from(rows, (row) => replicate.y[row]);
    this.predictors = new Float64Array(rows.length).fill(intercept);
    this.roots = heap.allocate(length);
    this.ones = heap.allocate(length);
    this.residual = heap.allocate(length);
    set.target = heap.allocate(length);
    set.prepare = (member) => this.reweight(member);
    this.renewCurvature(LEAST_CURVATURE);
    this.linearise();
  }

  get support(): Member[] {
    return this.squares.support;
  }

  solve(penalty: Penalty): void {
    const { squares } = this;
    let floor = LEAST_CURVATURE;
    let excess = this.excess(penalty);
    for (let round = 0, stalled = false; round < MOST_ROUNDS && excess > penalty.slack; round++) {
      const renewing = stalled || this.roundsSinceRenewal++ > 6 + squares.costOfChange / 4;
      if (renewing) {
        this.renewCurvature(floor);
        squares.columnsChanged(penalty);
        this.linearise();
      }
      // Solving a rough quadratic to the last digit would be wasted.
      squares.solve({ ...penalty, goal: penalty.goal * Math.max(penalty.slack / 2, excess / 1000) });
      this.predict();
      this.linearise();
      const before = excess;
      excess = this.excess(penalty);
      stalled = excess > 0.9 * before;
      // A fresh curvature that overshoots is too small somewhere.
      if (renewing && excess > before) floor = Math.min(MOST_CURVATURE, Math.max(10 * floor, 1e-4));
      else if (renewing) floor = Math.max(floor / 10, LEAST_CURVATURE);
    }
  }

  fit(): { intercept: number; devianceRatio: number } {
    const { y, predictors } = this;
    const { rootWeights } = this.set.view;
    let loss = 0;
    for (let i = 0; i < y.length; i++) loss += rootWeights[i] ** 2 * logisticLoss(y[i], predictors[i]);
    return { intercept: this.intercept, devianceRatio: 1 - loss / this.nullLoss };
  }

  /** A bound on how far the residual is from that of other coefficients, with their own best intercept. */
  distanceFrom(otherBeta: (member: Member) => number): number {
    const { view, members } = this.set;
    return heap.scoped(() => {
      const [column, sum] = [heap.allocate(view.length), heap.allocate(view.length)];
      for (const member of members) {
        if (member.beta === otherBeta(member)) continue;
        view.load(member.position, column, member.beta - otherBeta(member));
        for (let i = 0; i < view.length; i++) heap.f64[sum + i] += heap.f64[column + i];
      }
      return MOST_CURVATURE * Math.sqrt(heap.dot(sum, sum, view.length));
    });
  }

  private get intercept(): number {
    return this.support.reduce((sum, member) => sum - member.beta * member.centre, this.level);
  }

  private excess(penalty: Penalty): number {
    return Math.max(this.set.excess(penalty), this.interceptSlope / (penalty.goal * Math.min(penalty.scale, 1)));
  }

  private reweight(member: Member): void {
    const { view, values } = this.set;
    const share = view.scaling.intercept ? 1 / this.onesSquared : 0;
    kernels.reweight(member.column, this.roots, this.ones, view.length, share, values);
    member.centre = heap.f64[values];
    member.squares = heap.f64[values + 1];
  }

  private renewCurvature(floor: number): void {
    const { set, roots, ones, predictors } = this;
    const { view } = set;
    const { intercept } = this;
    const { f64 } = heap;
    this.onesSquared = this.roundsSinceRenewal = 0;
    for (let i = 0; i < predictors.length; i++) {
      const least = sigmoid(-Math.abs(predictors[i]));
      f64[roots + i] = Math.sqrt(Math.max(least * (1 - least), floor));
      f64[ones + i] = f64[roots + i] * view.rootWeights[i];
      this.onesSquared += f64[ones + i] * f64[ones + i];
    }
    for (const member of set.members) {
      view.load(member.position, member.column);
      this.reweight(member);
    }
    this.level = this.support.reduce((sum, member) => sum + member.beta * member.centre, intercept);
    heap.f64.fill(0, set.target, set.target + view.length);
    set.subtract(this.support, set.residual);
  }

  /** Brings the predictors up to the set's coefficients, and takes a Newton step in the intercept. */
  private predict(): void {
    const { set, predictors, ones, y } = this;
    const { target, residual, view } = set;
    const { f64 } = heap;
    let slope = 0;
    for (let i = 0; i < y.length; i++) slope += view.rootWeights[i] * f64[this.residual + i];
    if (view.scaling.intercept) this.level += slope / this.onesSquared;
    for (let i = 0; i < y.length; i++)
      predictors[i] = this.level + (f64[target + i] - f64[residual + i]) / f64[ones + i];
  }

  /** Sets the target of the quadratic that has the loss's gradient at the present fit. */
  private linearise(): void {
    const { set, predictors, roots, y } = this;
    const { target, residual, view } = set;
    const { rootWeights } = view;
    const { f64 } = heap;
    let slope = 0;
    for (let i = 0; i < y.length; i++) {
      const sign = 2 * y[i] - 1;
      const error = rootWeights[i] * sign * sigmoid(-sign * predictors[i]);
      f64[this.residual + i] = error;
      slope += rootWeights[i] * error;
      f64[target + i] += error / f64[roots + i] - f64[residual + i];
      f64[residual + i] = error / f64[roots + i];
    }
    this.interceptSlope = view.scaling.intercept ? Math.abs(slope) : 0;
    set.updateGradients(set.members);
  }
}
