import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { View } from './view.ts';

/** The penalty at one λ, in the terms of `problem.ts`, and how closely to solve for it. */
export interface Penalty {
  l1: number;
  l2: number;
  /** What violations are measured against. */
  scale: number;
  /** The relative violation to get below. */
  goal: number;
  /** Reweighting converges only linearly, so it may stop at this multiple of the goal. */
  slack: number;
}

/** A variable of the working set. */
export class Member {
  beta = 0;
  /** The column's product with the residual. */
  gradient = 0;
  /** The gradient at the λ before last, if it was a member then. */
  earlierGradient = Number.NaN;
  /** The sign that `beta` is held to, or 0 outside the support. */
  sign = 0;
  /** The column's squared norm, and what was subtracted to centre it. Only a logistic fit changes them. */
  squares = 1;
  centre = 0;

  constructor(
    readonly position: number,
    /** Where the scaled column is on the heap. */
    readonly column: number,
    public l1Weight: number,
    readonly l2Weight: number,
    readonly spread: number,
  ) {}

  /** The objective's downhill slope along this variable, with its sign held. */
  slope({ l1, l2 }: Penalty): number {
    return this.gradient - l2 * this.l2Weight * this.beta - l1 * this.l1Weight * this.sign;
  }

  violation(penalty: Penalty): number {
    if (this.sign !== 0) return Math.abs(this.slope(penalty));
    return Math.max(0, Math.abs(this.gradient) - penalty.l1 * this.l1Weight);
  }

  /** The violation that meets the goal. The cap keeps a column of tiny scale from being ignored. */
  allowance({ scale, goal }: Penalty): number {
    return goal * Math.min(scale / this.spread, 1);
  }
}

/** Solves on a working set, from its present coefficients, and leaves all its gradients up to date. */
export interface Minimiser {
  readonly support: Member[];
  solve(penalty: Penalty): void;
}

const FIRST_ROOM = 128;

/** The few variables that a solver looks at, with their columns on the heap, and the residual. */
export class WorkingSet {
  members: Member[] = [];
  readonly residual: number;
  /** What the columns are fitted to. */
  target: number;
  /** Adjusts a column that has just been loaded. */
  prepare?: (member: Member) => void;
  /** Scratch with room for one value, or one list entry, for each member. */
  values = heap.reserve(FIRST_ROOM);
  private list = heap.allocateList(FIRST_ROOM);
  private room = FIRST_ROOM;
  private readonly freeColumns: number[] = [];

  constructor(readonly view: View) {
    this.target = view.target;
    this.residual = heap.allocate(view.length);
    this.subtract([], this.residual);
  }

  /** Adds variables at zero, with their exact gradients. */
  admit(positions: number[]): Member[] {
    const { view } = this;
    const fresh = positions.map((position) => {
      const column = this.freeColumns.pop() ?? heap.reserve(view.length);
      view.load(position, column);
      const spread = view.spread(position);
      const l1Weight = view.penaltyFactor(position) / spread;
      const member = new Member(position, column, l1Weight, l1Weight / spread, spread);
      this.prepare?.(member);
      return member;
    });
    return this.adopt(fresh);
  }

  /** Adds members whose columns are already on the heap. */
  adopt(fresh: Member[]): Member[] {
    for (const member of fresh) this.members.push(member);
    if (this.members.length > this.room) {
      this.room = 2 * this.members.length;
      this.values = heap.reserve(this.room);
      this.list = heap.allocateList(this.room);
    }
    this.updateGradients(fresh);
    return fresh;
  }

  /** Removes the members outside the support that are `weak`, and returns them. */
  evict(weak: (member: Member) => boolean): Member[] {
    const { members } = this;
    const evicted: Member[] = [];
    let kept = 0;
    for (const member of members) {
      if (member.sign !== 0 || !weak(member)) members[kept++] = member;
      else {
        evicted.push(member);
        this.freeColumns.push(member.column);
      }
    }
    members.length = kept;
    return evicted;
  }

  /** values[k] ← members[k]'s column · vector */
  multiplyTransposed(members: Member[], vector: number): void {
    kernels.dots(this.listOf(members), members.length, vector, this.view.length, this.values);
  }

  /** out += Σ values[k] · members[k]'s column */
  multiply(members: Member[], out: number): void {
    kernels.combine(this.listOf(members), members.length, this.values, this.view.length, out);
  }

  addGram(members: Member[], out: number, stride: number): void {
    kernels.addGram(this.listOf(members), members.length, this.view.length, out, stride);
  }

  /** out ← response − Σ beta · column */
  subtract(support: Member[], out: number): void {
    const { f64 } = heap;
    f64.copyWithin(out, this.target, this.target + this.view.length);
    for (let k = 0; k < support.length; k++) f64[this.values + k] = -support[k].beta;
    this.multiply(support, out);
  }

  updateGradients(members: Member[]): void {
    this.multiplyTransposed(members, this.residual);
    const { f64 } = heap;
    for (let k = 0; k < members.length; k++) members[k].gradient = f64[this.values + k];
  }

  /** The largest violation, over what the goal allows. */
  excess(penalty: Penalty): number {
    let worst = 0;
    for (const member of this.members) worst = Math.max(worst, member.violation(penalty) / member.allowance(penalty));
    return worst;
  }

  /** The norm of the difference between the present fit and the one with other coefficients. */
  distanceFrom(otherBeta: (member: Member) => number): number {
    return heap.scoped(() => {
      const difference = heap.allocate(this.view.length);
      for (const [k, member] of this.members.entries()) heap.f64[this.values + k] = member.beta - otherBeta(member);
      this.multiply(this.members, difference);
      return Math.sqrt(kernels.dot(difference, difference, this.view.length));
    });
  }

  /** The members' columns, as a list that holds until the set is next used. */
  listOf(members: Member[]): number {
    const { i32 } = heap;
    for (let k = 0; k < members.length; k++) i32[2 * this.list + k] = members[k].column;
    return this.list;
  }
}
