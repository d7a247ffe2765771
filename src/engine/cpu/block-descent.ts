import { Cholesky } from '../../linalg/cholesky.ts';
import { heap } from '../../linalg/heap.ts';
import { kernels } from '../../linalg/kernels.ts';
import { dot } from '../../linalg/least-squares.ts';
import { NewtonSystem, type PenaltyCurvature } from './newton-system.ts';
import type { Member, WorkingSet } from './working-set.ts';

const MOST_SWEEPS = 500;

/** A group in the working set. Its members are its orthonormal basis vectors. */
export class Block {
  /** Its coefficients at the λ before last. */
  earlier: number[] = [];

  constructor(
    readonly group: number,
    readonly weight: number,
    readonly members: Member[],
  ) {}

  get norm(): number {
    let squares = 0;
    for (const { beta } of this.members) squares += beta * beta;
    return Math.sqrt(squares);
  }

  /** The norm of gradient + share·beta. */
  force(share: number): number {
    let squares = 0;
    for (const { gradient, beta } of this.members) squares += (gradient + share * beta) ** 2;
    return Math.sqrt(squares);
  }

  violation(l1: number): number {
    const { norm } = this;
    return norm === 0 ? Math.max(0, this.force(0) - l1 * this.weight) : this.force((-l1 * this.weight) / norm);
  }
}

function membersOf(blocks: Block[]): Member[] {
  const all: Member[] = [];
  for (const { members } of blocks) for (const member of members) all.push(member);
  return all;
}

/**
 * Solves the group lasso on a working set, until no violation is above `allowance`. Block coordinate
 * descent (Yuan and Lin 2006) decides which groups are in. Between sweeps, a Newton step on those
 * groups does the work of the many sweeps that correlated groups would need.
 */
export function descendBlocks(set: WorkingSet, blocks: Block[], l1: number, allowance: number): void {
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    const violators = blocks.filter((block) => block.violation(l1) > allowance);
    if (violators.length === 0) return;
    for (const block of violators) minimiseAlong(set, block, l1);
    const active = blocks.filter((block) => block.norm > 0);
    const support = membersOf(active);
    set.updateGradients(support);
    heap.scoped(() => newtonStep(set, active, support, l1));
    set.subtract(support, set.residual);
    set.updateGradients(set.members);
  }
}

/** Starts a new λ from a straight line through the last two solutions, `ahead` times their gap further on. */
export function extrapolateBlocks(set: WorkingSet, blocks: Block[], ahead: number): void {
  for (const block of blocks) {
    const { members, earlier } = block;
    const betas = members.map((member) => member.beta);
    const next = betas.map((beta, k) => beta + (ahead < 2 ? ahead : 0) * (beta - (earlier[k] ?? beta)));
    const survives = dot(betas, next) > 0;
    for (const [k, member] of members.entries()) member.beta = survives ? next[k] : 0;
    block.earlier = betas;
  }
  set.subtract(set.members, set.residual);
  set.updateGradients(set.members);
}

/** With an orthonormal basis, the exact minimum along a block shrinks the norm of its least-squares fit. */
function minimiseAlong(set: WorkingSet, block: Block, l1: number): void {
  const { members } = block;
  set.updateGradients(members);
  const free = block.force(1);
  const shrink = free > l1 * block.weight ? 1 - (l1 * block.weight) / free : 0;
  for (const [k, member] of members.entries()) {
    const beta = shrink * (member.beta + member.gradient);
    heap.f64[set.values + k] = member.beta - beta;
    member.beta = beta;
  }
  set.multiply(members, set.residual);
}

/** The penalty's Hessian is ρ·(I − uuᵀ) in each block, with u the block's direction and ρ = l1·weight/norm. */
function curvatureOf(active: Block[], l1: number): Required<PenaltyCurvature> & { pulls: number[] } {
  const [stiffness, units, pulls]: number[][] = [[], [], []];
  for (const { members, weight, norm } of active) {
    stiffness.push((l1 * weight) / norm);
    for (const { beta } of members) {
      units.push(beta / norm);
      pulls.push((l1 * weight * beta) / norm);
    }
  }

  /** Multiplies the part of a vector across each block's direction by `across`, and the part along it by `along`. */
  const scaling = (across: number[], along: number) => (vector: number, out: number) => {
    const { f64 } = heap;
    for (let b = 0, start = 0; b < active.length; b++) {
      const end = start + active[b].members.length;
      let radial = 0;
      for (let k = start; k < end; k++) radial += units[k] * f64[vector + k];
      for (let k = start; k < end; k++)
        f64[out + k] = across[b] * (f64[vector + k] - radial * units[k]) + along * radial * units[k];
      start = end;
    }
  };
  return {
    multiply: scaling(stiffness, 0),
    precondition: scaling(
      stiffness.map((each) => 1 / (1 + each)),
      1,
    ),
    pulls,
  };
}

function newtonStep(set: WorkingSet, active: Block[], support: Member[], l1: number): void {
  const curvature = curvatureOf(active, l1);
  const system = new NewtonSystem(set, support, curvature);
  const step = system.solve(heap.copyOf(support.map((member, k) => member.gradient - curvature.pulls[k])));
  const { f64 } = heap;
  let next = step;
  const moves = active.map((block) => {
    const at = next;
    next += block.members.length;
    const outward = block.members.reduce((sum, member, k) => sum + member.beta * f64[at + k], 0);
    return { threshold: l1 * block.weight, norm: block.norm, outward, squares: kernels.dot(at, at, next - at) };
  });
  const slope = support.reduce((sum, member, k) => sum + member.gradient * f64[step + k], 0);
  const bend = system.lossCurvatureAlong(step);

  /** The fall in the objective, with each change of norm written so that nothing cancels. */
  function gain(length: number): number {
    let total = length * slope - (length * length * bend) / 2;
    for (const { threshold, norm, outward, squares } of moves) {
      const growth = length * (2 * outward + length * squares);
      total -= (threshold * growth) / (norm + Math.sqrt(Math.max(0, norm * norm + growth)));
    }
    return total;
  }

  // The quadratic model fails where a block passes zero. The next sweep deals with that block.
  let length = 1;
  for (const { threshold, norm, outward } of moves)
    if (threshold > 0 && outward < 0) length = Math.min(length, (norm * norm) / -outward);
  while (length > 1e-9 && gain(length) < 0) length /= 2;
  for (const [k, member] of support.entries()) member.beta += length * f64[step + k];
}

/**
 * The group lasso's degrees of freedom, tr[(G + D)⁻¹G], with G the active blocks' Gram matrix and D
 * the penalty's Hessian.
 */
export function degreesOfFreedom(set: WorkingSet, active: Block[], l1: number): number {
  const support = membersOf(active);
  const size = support.length;
  const { multiply } = curvatureOf(active, l1);
  return heap.scoped(() => {
    const cholesky = new Cholesky(size);
    const unit = heap.allocate(size);
    const column = heap.allocate(size);
    function penaltyColumn(k: number): void {
      heap.f64[unit + k] = 1;
      multiply(unit, column);
      heap.f64[unit + k] = 0;
    }
    for (let k = 0; k < size; k++) {
      penaltyColumn(k);
      set.multiplyTransposed(support.slice(0, k), support[k].column);
      for (let i = 0; i < k; i++) heap.f64[column + i] += heap.f64[set.values + i];
      cholesky.append(column, Math.max(cholesky.pivot(column, 1 + heap.f64[column + k]), 1e-12));
    }
    let df = size;
    for (let k = 0; k < size; k++) {
      penaltyColumn(k);
      cholesky.solve(column);
      df -= heap.f64[column + k];
    }
    return df;
  });
}
