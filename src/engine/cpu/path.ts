import type { Matrix } from '../../data/matrix.ts';
import { kernels } from '../../linalg/kernels.ts';
import type { Path, PathBatch, PathReplicate, Settings, Summary } from '../backend.ts';
import { hasClosedForm, mayStopEarly, penaltyLevels, RULES, stopsEarly } from '../problem.ts';
import { viewFor } from './compressed-view.ts';
import { ElasticNetFollower } from './elastic-net.ts';
import type { Draft, Follower } from './follower.ts';
import { GroupLassoFollower } from './group-lasso.ts';
import { recorders } from './recorders.ts';
import { Refitter } from './refitter.ts';
import { RidgeFollower } from './ridge.ts';
import type { View } from './view.ts';

/** What the GPU has already done for a replicate: its solutions, or for ridge the Gram matrix of the rows. */
export type DraftedReplicate = PathReplicate & { drafts?: Draft[]; gram?: Float32Array };

function followerFor(view: View, replicate: DraftedReplicate, tolerance: number): Follower {
  if (replicate.groups) return new GroupLassoFollower(view, replicate.groups, tolerance, replicate.exactDf);
  if (hasClosedForm(replicate)) return new RidgeFollower(view, replicate.gram);
  return new ElasticNetFollower(view, replicate, tolerance);
}

export function solvePath<S extends Summary>(
  matrix: Matrix,
  batch: Settings<PathBatch<S>>,
  replicate: DraftedReplicate,
): Path<S> {
  const { alpha, lambdas, drafts, maxSteps = Number.POSITIVE_INFINITY, maxSize = Number.POSITIVE_INFINITY } = replicate;
  const view = viewFor(matrix, replicate, batch);
  const { scale } = view.response;
  const follower: Follower = followerFor(view, replicate, batch.tolerance);
  const direct = follower instanceof RidgeFollower;
  const levels =
    direct && replicate.minimalRidge
      ? [follower.smallestEigenvalue()]
      : penaltyLevels(replicate, batch.grid, scale, follower.nullGradient);
  if (direct) follower.plan(levels.slice(0, maxSteps));
  const recorder = recorders[batch.summary](view, replicate);
  const refitter = replicate.refit ? new Refitter(view) : null;
  const explainedBy = (residual: number) => 1 - kernels.dot(residual, residual, view.length);

  const largest = follower.nullGradient / Math.max(alpha, RULES.LEAST_GRID_ALPHA);
  let reached = largest;
  let worst = 0;
  let previous = 0;
  for (let step = 0; step < Math.min(levels.length, maxSteps); step++) {
    const level = levels[step];
    while (!direct && reached * RULES.WIDEST_STEP > Math.max(level, RULES.LAST_STEP * largest)) {
      reached *= RULES.WIDEST_STEP;
      follower.solve(reached, Math.max(level, reached * RULES.WIDEST_STEP));
    }
    reached = Math.min(reached, level);
    const solution = follower.solve(
      level,
      Math.max(levels[step + 1] ?? level, level * RULES.WIDEST_STEP),
      drafts?.[step],
    );
    const explained = solution.size > 0 ? (solution.logistic?.devianceRatio ?? explainedBy(solution.residual)) : 0;
    const reported = refitter?.refit(solution) ?? solution;
    recorder.record(
      reported,
      lambdas?.[step] ?? level * scale,
      refitter && solution.size > 0 ? explainedBy(reported.residual) : explained,
    );
    worst = Math.max(worst, solution.kkt);
    if (solution.size >= maxSize || (mayStopEarly(replicate) && stopsEarly(replicate, step + 1, explained, previous)))
      break;
    previous = explained;
  }
  return { ...recorder.summary(), kkt: worst };
}
