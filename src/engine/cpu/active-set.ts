import { heap } from '../../linalg/heap.ts';
import { projectedNewtonStep } from './projected-newton.ts';
import { RowSystem } from './row-system.ts';
import { SupportFactor } from './support-factor.ts';
import type { Member, Minimiser, Penalty, WorkingSet } from './working-set.ts';

/** Rounds in a row in which only rounding can be left to fix. */
const MOST_IDLE_ROUNDS = 6;

/**
 * Solves the elastic net on a working set by an active-set method (after Osborne, Presnell and
 * Turlach 2000). With the support and its signs held, the objective is quadratic, so one Newton
 * step solves it. Variables leave when that step takes them to zero, and enter when they violate
 * optimality.
 */
export class ActiveSetSolver implements Minimiser {
  /** It moves to the rows' side once an elastic net holds more variables than there are rows. */
  private hessian: SupportFactor | RowSystem;
  private lastL1 = Number.NaN;
  private earlierL1 = Number.NaN;
  support: Member[];

  constructor(
    private readonly set: WorkingSet,
    hasRidge: boolean,
  ) {
    this.hessian = new SupportFactor(set, hasRidge);
    this.support = this.hessian.support;
  }

  /** What `columnsChanged` costs, in passes over the working set. */
  get costOfChange(): number {
    const { support, set, hessian } = this;
    const side = hessian instanceof RowSystem ? hessian.size : support.length;
    return (side * support.length) / (2 * set.members.length + 1);
  }

  columnsChanged({ l2 }: Penalty): void {
    this.hessian.rebuild(l2);
  }

  /** Goes back to an earlier support and its coefficients. `columnsChanged` must follow. */
  restore(members: Member[], betas: number[]): void {
    for (const member of this.support.splice(0)) member.beta = member.sign = 0;
    for (const [k, member] of members.entries()) {
      member.beta = betas[k];
      member.sign = betas[k] < 0 ? -1 : 1;
      this.support.push(member);
    }
  }

  solve(penalty: Penalty): void {
    const { set } = this;
    if (this.hessian instanceof SupportFactor) this.hessian.retune(penalty.l2);
    const predicting = penalty.l1 < this.lastL1;
    let entering = predicting ? this.likelyToEnter(penalty) : this.violators(penalty);
    if (penalty.l1 !== this.lastL1) [this.earlierL1, this.lastL1] = [this.lastL1, penalty.l1];

    const mostRounds = 100 + 20 * set.members.length;
    for (let round = 0, idle = 0; round < mostRounds && idle < MOST_IDLE_ROUNDS; round++) {
      // Until the support is optimal, a column that it spans can look like a violator.
      const guessing = round === 0 && (predicting || !this.supportIsOptimal(penalty));
      if (!guessing && entering.length === 0 && this.supportIsOptimal(penalty)) return;
      if (this.hessian instanceof SupportFactor && penalty.l2 > 0 && this.support.length > set.view.length + 20)
        this.hessian = new RowSystem(set);
      if (this.hessian instanceof SupportFactor) {
        this.enter(this.hessian, entering, guessing);
        this.descend(this.hessian, penalty);
        idle = entering.some((member) => member.sign !== 0) ? 0 : idle + 1;
      } else this.support = projectedNewtonStep(set, this.hessian, this.support, entering, penalty);
      set.subtract(this.support, set.residual);
      set.updateGradients(set.members);
      entering = this.violators(penalty);
    }
  }

  private supportIsOptimal(penalty: Penalty): boolean {
    for (const member of this.support) if (Math.abs(member.slope(penalty)) > member.allowance(penalty)) return false;
    return true;
  }

  /** The members at zero that violate optimality, worst first. */
  private violators(penalty: Penalty): Member[] {
    const found: Member[] = [];
    for (const member of this.set.members) {
      if (member.sign !== 0 || Math.abs(member.gradient) <= penalty.l1 * member.l1Weight) continue;
      if (member.violation(penalty) > member.allowance(penalty)) found.push(member);
    }
    if (found.length < 2) return found;
    return found.sort((a, b) => b.violation(penalty) - a.violation(penalty) || a.position - b.position);
  }

  /** Gradients are piecewise linear in λ, so the last two tell which variables a new λ will bring in. */
  private likelyToEnter({ l1 }: Penalty): Member[] {
    const ahead = (l1 - this.lastL1) / (this.lastL1 - this.earlierL1);
    const found: Member[] = [];
    for (const member of this.set.members) {
      const predicted = member.gradient + ahead * (member.gradient - member.earlierGradient);
      member.earlierGradient = member.gradient;
      if (member.sign === 0 && predicted * Math.sign(member.gradient) > l1 * member.l1Weight) found.push(member);
    }
    return found;
  }

  private enter(factor: SupportFactor, entering: Member[], guessing: boolean): void {
    // Many correlated variables entering at once would mostly leave again.
    const count = Math.min(entering.length, 8 + (factor.support.length >> 2));
    for (let k = 0; k < count; k++) {
      const outcome = factor.append(entering[k], k === 0 && !guessing);
      if (outcome !== 'refused') entering[k].sign = entering[k].gradient < 0 ? -1 : 1;
      if (outcome === 'spanned') return;
    }
  }

  /** Takes Newton steps, each cut short where a variable reaches zero and leaves, until one is whole. */
  private descend(factor: SupportFactor, penalty: Penalty): void {
    const { support } = factor;
    const slopes = support.map((member) => member.slope(penalty));
    while (support.length > 0) {
      factor.newtonStep(slopes, penalty);
      const { f64 } = heap;
      const step = this.set.values;
      let length = 1;
      let leaving = -1;
      for (let k = 0; k < support.length && penalty.l1 > 0; k++) {
        const { sign, beta, l1Weight } = support[k];
        if (sign * (beta + length * f64[step + k]) < 0 && l1Weight > 0) {
          length = -beta / f64[step + k];
          leaving = k;
        }
      }
      for (let k = 0; k < support.length; k++) {
        support[k].beta += length * f64[step + k];
        // An unpenalised variable may pass through zero, and a taper may give it a penalty again.
        if (support[k].l1Weight === 0) support[k].sign = support[k].beta < 0 ? -1 : 1;
        slopes[k] *= 1 - length;
      }
      // Under exact ties, a variable may enter and not move.
      if (leaving < 0) leaving = support.findIndex(({ beta }) => beta === 0);
      if (leaving < 0) return;
      support[leaving].beta = support[leaving].sign = 0;
      factor.remove(leaving);
      slopes.splice(leaving, 1);
    }
  }
}
