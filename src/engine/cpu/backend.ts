import type { Matrix } from '../../data/matrix.ts';
import type { Backend, Control, Path, PathBatch, PathReplicate, Replicate, Summary } from '../backend.ts';
import { rankSeconds, replicateSeconds } from '../cost.ts';
import { widthOf } from '../problem.ts';
import { runTask, type Task } from '../threads/pool.ts';
import { groupBasisOf } from './group-basis.ts';
import { solvePath } from './path.ts';
import { rankReplicates } from './rank.ts';
import { mapOnHeap } from './tiles.ts';

/** A task that solves each replicate of a batch by itself. */
function batchTask<Settings, Member extends Replicate, Result>(
  name: string,
  solve: (matrix: Matrix, settings: Settings, replicate: Member) => Result,
): Task<Settings, Member, Result> {
  return {
    name,
    run: (matrix, settings, replicates) => mapOnHeap(matrix, replicates, (each) => solve(matrix, settings, each)),
  };
}

export const cpuTasks = {
  paths: batchTask('paths', solvePath<Summary>),
  bases: batchTask('bases', groupBasisOf),
  rank: { name: 'rank', run: rankReplicates },
};

export const cpuBackend: Backend = {
  name: 'cpu',

  solvePaths<S extends Summary>(matrix: Matrix, { replicates, ...settings }: PathBatch<S>, control: Control) {
    const seconds = (replicate: PathReplicate) => replicateSeconds(matrix.n, widthOf(matrix, replicate), replicate);
    const task = cpuTasks.paths as Task<typeof settings, PathReplicate, unknown>;
    return runTask(task, matrix, settings, replicates, seconds, control) as Promise<Path<S>[]>;
  },

  rank(matrix, { replicates, ...settings }, control) {
    const seconds = (replicate: Replicate) => rankSeconds(matrix.n, widthOf(matrix, replicate), settings.score);
    return runTask(cpuTasks.rank, matrix, settings, replicates, seconds, control);
  },
};
