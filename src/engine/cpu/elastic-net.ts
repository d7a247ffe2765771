import type { PathReplicate } from '../backend.ts';
import { closedPositions, RULES } from '../problem.ts';
import { ActiveSetSolver } from './active-set.ts';
import { candidateThreshold, DRAFT_ERROR, type Draft, type Follower, LEAST_GOAL, type Solution } from './follower.ts';
import { LogisticSolver } from './logistic.ts';
import { Scanner } from './scanner.ts';
import { TaperedSolver } from './tapered.ts';
import type { View } from './view.ts';
import { type Member, type Minimiser, type Penalty, WorkingSet } from './working-set.ts';

/** Solves on a working set, and scans the other variables to prove that none belongs in it. */
export class ElasticNetFollower implements Follower {
  private readonly set: WorkingSet;
  private readonly solver: Minimiser;
  private readonly logistic?: LogisticSolver;
  /** The vector whose products with the view's columns are their gradients. */
  private readonly residual: number;
  private readonly scanner: Scanner;
  private readonly goal: number;
  private readonly slack: number;
  private readonly alpha: number;
  readonly nullGradient: number;

  constructor(view: View, replicate: PathReplicate, tolerance: number) {
    this.alpha = replicate.alpha;
    this.set = new WorkingSet(view);
    const squares = new ActiveSetSolver(this.set, replicate.alpha < 1);
    if (replicate.family === 'binomial') this.logistic = new LogisticSolver(this.set, squares);
    const convex = this.logistic ?? squares;
    this.solver = replicate.taper ? new TaperedSolver(this.set, convex, replicate.taper) : convex;
    this.residual = (this.logistic ?? this.set).residual;
    this.scanner = new Scanner(view, closedPositions(view.matrix, replicate, view.scaling));
    // Newton steps make the extra digits nearly free, and the support then no longer depends on the tolerance.
    this.goal = Math.max(tolerance / 100, LEAST_GOAL);
    this.slack = tolerance / 2 / this.goal;
    if (this.set.admit(this.scanner.unpenalised).length > 0) {
      convex.solve({ l1: 0, l2: 0, scale: 1, goal: LEAST_GOAL, slack: 10 });
    }
    let largest = 0;
    for (let rest = 1; rest > largest; ) {
      const scan = this.scanner.scan(this.residual, largest, 8 + this.set.members.length);
      for (const member of this.admit(scan.found)) {
        largest = Math.max(largest, Math.abs(member.gradient) / member.l1Weight);
      }
      rest = scan.rest;
    }
    // Unpenalised variables that separate the classes leave only the remains of an endless fit.
    const exhausted = view.response.constant || (this.logistic?.fit().devianceRatio ?? 0) > RULES.ENOUGH_DEVIANCE;
    this.nullGradient = !exhausted && largest > LEAST_GOAL * this.scanner.largestLeverage ? largest : 0;
  }

  solve(level: number, next: number, draft?: Draft): Solution {
    const { alpha, solver, residual } = this;
    const kkt = this.nullGradient > 0 ? this.optimise(alpha * level, (1 - alpha) * level, alpha * next, draft) : 0;
    const { support } = solver;
    return { support, size: support.length, df: support.length, residual, logistic: this.logistic?.fit(), kkt };
  }

  private optimise(l1: number, l2: number, nextL1: number, draft?: Draft): number {
    const { set, scanner, solver } = this;
    const scale = Math.max(l1, RULES.KKT_FLOOR * this.nullGradient);
    const penalty: Penalty = { l1, l2, scale, goal: this.goal, slack: this.slack };
    const threshold = candidateThreshold(l1, nextL1);
    if (draft) this.admit(Array.from(draft.positions).filter((position) => scanner.isOpen(position)));
    solver.solve(penalty);
    for (let proven = draft && this.certifies(draft, l1); !proven; ) {
      const { found, rest } = scanner.scan(this.residual, threshold, 32 + set.members.length);
      const violated = this.admit(found).some((member) => member.violation(penalty) > member.allowance(penalty));
      if (violated) solver.solve(penalty);
      proven = !violated && rest <= l1;
    }
    let worst = 0;
    for (const member of set.members) worst = Math.max(worst, member.violation(penalty) * member.spread);
    const weak = (member: Member) => Math.abs(member.gradient) < 0.95 * threshold * member.l1Weight;
    for (const member of set.evict(weak)) scanner.reopen(member.position);
    return Math.max(worst, this.logistic?.interceptSlope ?? 0) / scale;
  }

  private admit(positions: number[]): Member[] {
    for (const position of positions) this.scanner.close(position);
    return this.set.admit(positions);
  }

  /** Whether the residual is so near the draft's that no variable outside its working set can violate. */
  private certifies(draft: Draft, l1: number): boolean {
    const { set } = this;
    const drafted = new Map(Array.from(draft.positions, (position, k) => [position, draft.betas[k]]));
    const distance = (this.logistic ?? set).distanceFrom((member) => drafted.get(member.position) ?? 0);
    return draft.rest + (distance + DRAFT_ERROR) * this.scanner.largestLeverage <= l1;
  }
}
