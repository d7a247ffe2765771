import type { Matrix } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';
import type { Path, PathBatch, PathReplicate, Settings, Summary } from '../backend.ts';
import { penaltyLevels, RULES, shadowedTwins, stopsEarly } from '../problem.ts';
import { ActiveSetSolver } from './active-set.ts';
import { recorders } from './recorders.ts';
import { Scanner } from './scanner.ts';
import { View } from './view.ts';
import { type Member, type Penalty, WorkingSet } from './working-set.ts';

/** What the GPU found at one λ, in the terms of `problem.ts`. */
export interface Draft {
  /** Its working set. */
  positions: Uint32Array;
  betas: Float32Array;
  /** The largest pull outside that set. */
  rest: number;
}

/** With drafts, the CPU only has to solve on their working sets. */
export type DraftedReplicate = PathReplicate & { drafts?: Draft[] };

/** Allows for f32 rounding in a draft's gradients, as a share of the response's norm. */
const DRAFT_ERROR = 1e-5;
/** Closer than this, f64 rounding decides. */
const LEAST_GOAL = 1e-13;

/** Follows one replicate's solution as λ falls, keeping it optimal over all variables. */
class PathFollower {
  readonly set: WorkingSet;
  readonly solver: ActiveSetSolver;
  private readonly scanner: Scanner;
  private readonly goal: number;
  /** The largest pull once the unpenalised variables are fitted; 0 if they leave nothing to explain. */
  readonly nullGradient: number;

  constructor(view: View, replicate: PathReplicate, tolerance: number) {
    this.set = new WorkingSet(view);
    this.solver = new ActiveSetSolver(this.set, replicate.alpha < 1);
    this.scanner = new Scanner(view, shadowedTwins(view.matrix, replicate, view.scaling));
    // Newton steps make the extra digits nearly free, and the support then no longer depends on the tolerance.
    this.goal = Math.max(tolerance / 100, LEAST_GOAL);
    if (this.set.admit(this.scanner.unpenalised).length > 0) {
      this.solver.solve({ l1: 0, l2: 0, scale: 1, goal: LEAST_GOAL });
    }
    let largest = 0;
    for (let rest = 1; rest > largest; ) {
      const scan = this.scanner.scan(this.set.residual, largest, 8 + this.set.members.length);
      for (const member of this.admit(scan.found)) {
        largest = Math.max(largest, Math.abs(member.gradient) / member.l1Weight);
      }
      rest = scan.rest;
    }
    this.nullGradient = largest > LEAST_GOAL * this.scanner.largestLeverage ? largest : 0;
  }

  /** Solves at `l1` and `l2`, gathering candidates for `nextL1` on the way. Returns the relative violation. */
  solve(l1: number, l2: number, nextL1: number, draft?: Draft): number {
    const { set, scanner, solver } = this;
    const scale = Math.max(l1, RULES.KKT_FLOOR * this.nullGradient);
    const penalty: Penalty = { l1, l2, scale, goal: this.goal };
    // The sequential strong rule (Tibshirani and others 2012). It only guides; the scan is what proves.
    const threshold = Math.max(2 * nextL1 - l1, nextL1 / 2);
    if (draft) this.admit(Array.from(draft.positions).filter((position) => scanner.isOpen(position)));
    solver.solve(penalty);
    for (let proven = draft && this.certifies(draft, l1); !proven; ) {
      const { found, rest } = scanner.scan(set.residual, threshold, 32 + set.members.length);
      const violated = this.admit(found).some((member) => member.violation(penalty) > member.allowance(penalty));
      if (violated) solver.solve(penalty);
      proven = !violated && rest <= l1;
    }
    let worst = 0;
    for (const member of set.members) worst = Math.max(worst, member.violation(penalty) * member.spread);
    for (const member of set.evict(threshold * 0.95)) scanner.reopen(member.position);
    return worst / scale;
  }

  private admit(positions: number[]): Member[] {
    for (const position of positions) this.scanner.close(position);
    return this.set.admit(positions);
  }

  /** Whether the residual is so near the draft's that no variable outside its working set can violate. */
  private certifies(draft: Draft, l1: number): boolean {
    const { set } = this;
    const drafted = new Map(Array.from(draft.positions, (position, k) => [position, draft.betas[k]]));
    const distance = heap.scoped(() => {
      const difference = heap.allocate(set.view.length);
      set.members.forEach((member, k) => {
        heap.f64[set.values + k] = member.beta - (drafted.get(member.position) ?? 0);
      });
      set.multiply(set.members, difference);
      return Math.sqrt(heap.dot(difference, difference, set.view.length));
    });
    return draft.rest + (distance + DRAFT_ERROR) * this.scanner.largestLeverage <= l1;
  }
}

export function solvePath<S extends Summary>(
  matrix: Matrix,
  batch: Settings<PathBatch<S>>,
  replicate: DraftedReplicate,
): Path<S> {
  const { alpha, lambdas, drafts, maxSteps = Number.POSITIVE_INFINITY, maxSize = Number.POSITIVE_INFINITY } = replicate;
  const view = new View(matrix, replicate, batch);
  const follower = new PathFollower(view, replicate, batch.tolerance);
  const { nullGradient } = follower;
  const levels = penaltyLevels(replicate, batch.grid, view.response.scale, nullGradient);
  const recorder = recorders[batch.summary](view, replicate);
  const solveAt = (level: number, next: number, draft?: Draft) =>
    nullGradient === 0 ? 0 : follower.solve(alpha * level, (1 - alpha) * level, alpha * next, draft);

  const largest = nullGradient / Math.max(alpha, RULES.LEAST_GRID_ALPHA);
  let reached = largest;
  let worst = 0;
  let previousRatio = 0;
  for (let step = 0; step < Math.min(levels.length, maxSteps); step++) {
    const level = levels[step];
    while (reached * RULES.WIDEST_STEP > Math.max(level, RULES.LAST_STEP * largest)) {
      reached *= RULES.WIDEST_STEP;
      solveAt(reached, Math.max(level, reached * RULES.WIDEST_STEP));
    }
    reached = Math.min(reached, level);
    const kkt = solveAt(level, Math.max(levels[step + 1] ?? level, level * RULES.WIDEST_STEP), drafts?.[step]);
    const { support } = follower.solver;
    const devianceRatio = support.length > 0 ? 1 - follower.set.residualSquares() : 0;
    recorder.record({ lambda: lambdas?.[step] ?? level * view.response.scale, support, devianceRatio, kkt });
    worst = Math.max(worst, kkt);
    if (support.length >= maxSize || (!lambdas && stopsEarly(step + 1, devianceRatio, previousRatio))) break;
    previousRatio = devianceRatio;
  }
  return { ...recorder.summary, kkt: worst };
}
