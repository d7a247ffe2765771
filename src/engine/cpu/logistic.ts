import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { logisticLoss, nullLogistic, sigmoid } from '../problem.ts';
import type { ActiveSetSolver } from './active-set.ts';
import type { Member, Minimiser, Penalty, WorkingSet } from './working-set.ts';

const MOST_ROUNDS = 200;
/** While no predictor moves further, the curvature changes too little for a step to run away. */
const SAFE_MOVE = 0.5;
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
  private readonly previous: Float64Array;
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
    this.previous = new Float64Array(rows.length);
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
      if (stalled || this.roundsSinceRenewal++ > 6 + squares.costOfChange / 4) this.renew(floor, penalty);
      // Solving a rough quadratic to the last digit would be wasted.
      const descended = this.step({ ...penalty, goal: penalty.goal * Math.max(penalty.slack / 2, excess / 1000) });
      // An overshoot means that the curvature was too small somewhere.
      floor = descended ? Math.max(floor / 4, LEAST_CURVATURE) : Math.min(MOST_CURVATURE, Math.max(10 * floor, 1e-5));
      if (!descended) this.renew(floor, penalty);
      const before = excess;
      excess = this.excess(penalty);
      stalled = descended && excess > 0.9 * before;
    }
  }

  fit(): { intercept: number; devianceRatio: number } {
    return { intercept: this.intercept, devianceRatio: 1 - this.lossAt(this.predictors) / this.nullLoss };
  }

  private renew(floor: number, penalty: Penalty): void {
    this.renewCurvature(floor);
    this.squares.columnsChanged(penalty);
    this.linearise();
  }

  /** Moves to the quadratic's minimum, unless that is far off and uphill. Then a renewal must follow. */
  private step(penalty: Penalty): boolean {
    const { squares, level, predictors, previous } = this;
    const members = squares.support.slice();
    const betas = members.map((member) => member.beta);
    const price = this.priceOf(penalty);
    previous.set(predictors);
    squares.solve(penalty);
    if (
      this.predict() <= SAFE_MOVE ||
      this.lossAt(predictors) + this.priceOf(penalty) <= this.lossAt(previous) + price
    ) {
      this.linearise();
      return true;
    }
    squares.restore(members, betas);
    predictors.set(previous);
    this.level = level;
    return false;
  }

  private lossAt(predictors: Float64Array): number {
    const { y } = this;
    const { rootWeights } = this.set.view;
    let loss = 0;
    for (let i = 0; i < y.length; i++) loss += rootWeights[i] ** 2 * logisticLoss(y[i], predictors[i]);
    return loss;
  }

  private priceOf({ l1, l2 }: Penalty): number {
    let price = 0;
    for (const { beta, l1Weight, l2Weight } of this.support)
      price += l1 * l1Weight * Math.abs(beta) + (l2 * l2Weight * beta * beta) / 2;
    return price;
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
      return MOST_CURVATURE * Math.sqrt(kernels.dot(sum, sum, view.length));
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

  /** Brings the predictors up to the set's coefficients, and takes a Newton step in the intercept. Returns their largest move. */
  private predict(): number {
    const { set, predictors, ones, y } = this;
    const { target, residual, view } = set;
    const { f64 } = heap;
    let slope = 0;
    for (let i = 0; i < y.length; i++) slope += view.rootWeights[i] * f64[this.residual + i];
    if (view.scaling.intercept) this.level += slope / this.onesSquared;
    let move = 0;
    for (let i = 0; i < y.length; i++) {
      predictors[i] = this.level + (f64[target + i] - f64[residual + i]) / f64[ones + i];
      move = Math.max(move, Math.abs(predictors[i] - this.previous[i]));
    }
    return move;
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
