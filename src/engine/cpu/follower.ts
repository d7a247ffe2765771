/** What the GPU found at one λ, in the terms of `problem.ts`. */
export interface Draft {
  /** Its working set: a position for each variable, or a group's index for each of its basis vectors. */
  positions: Uint32Array;
  betas: Float32Array;
  /** The largest pull outside that set. */
  rest: number;
}

/** Allows for f32 rounding in a draft's gradients, as a share of the response's norm. */
export const DRAFT_ERROR = 1e-5;
/** Closer than this, f64 rounding decides. */
export const LEAST_GOAL = 1e-13;

/** A solution of the scaled problem. It holds until its follower moves on. */
export interface Solution {
  support: { position: number; beta: number }[];
  /** The number of variables, a group counting as its rank. */
  size: number;
  df: number;
  /** On the heap. */
  residual: number;
  /** Only a binomial fit has an intercept on this scale, and a deviance that is not its residual's squared norm. */
  logistic?: { intercept: number; devianceRatio: number };
  /** The largest relative violation. */
  kkt: number;
}

/** Follows one replicate's solution as its level, λ over the response's scale, falls. */
export interface Follower {
  /** The largest pull, |gradient|/aⱼ, once the unpenalised variables are fitted; 0 if they leave nothing to explain. */
  readonly nullGradient: number;
  /** Solves at `level`, and may prepare for `next`. With a draft, a look at its working set usually suffices. */
  solve(level: number, next: number, draft?: Draft): Solution;
}

/**
 * The sequential strong rule (Tibshirani and others 2012), which over a wide step would admit nearly
 * everything. It only guides; a scan is what proves.
 */
export function candidateThreshold(l1: number, nextL1: number): number {
  return Math.max(2 * nextL1 - l1, 0.9 * l1);
}
