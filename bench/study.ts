/** The studies as jobs, and glmnet on the screening study's own draws. */
import { writeFile } from 'node:fs/promises';
import { matrixOf } from '../src/data/design.ts';
import { columnOf } from '../src/data/matrix.ts';
import type { Design } from '../src/index.ts';
import { combineSettings, drawTask, unpackDraws } from '../src/studies/scenario.ts';
import type { Call } from './jobs.ts';
import { timePeer } from './peer.ts';
import type { Timing } from './timing.ts';

const seed = 1;
/** glmnet is timed on this many runs of each scenario, and scaled up. */
const PEER_RUNS = 4;

export function studyCalls(runs: number): Record<string, Call> {
  const study = (options: object): Call => ({
    name: 'screeningStudy',
    digest: '',
    options: { runs, seed, ...options },
  });
  return {
    'screeningStudy, its paths': study({ methods: ['lasso', 'lenet', 'henet'] }),
    'screeningStudy, five methods': study({}),
    mirrorStudy: { name: 'mirrorStudy', digest: '', options: { seed } },
    zonalStudy: { name: 'zonalStudy', digest: '', options: { seed } },
  };
}

/** glmnet's fastest settings: it stops at the size needed, and skips the standardising. Drawing is not counted. */
const PATHS = `
  if (!exists("draws")) draws <- lapply(seq_len(take(1)), function(k) list(x = x[, take(take(1)) + 1], y = take(n)))
  for (drawn in draws) for (alpha in c(1, 0.6, 0.3)) fit <- glmnet(drawn$x, drawn$y, alpha = alpha,
    dfmax = ceiling(0.9 * n), pmax = ncol(drawn$x), type.gaussian = "naive", standardize = FALSE)
  fit$call$alpha <- 0.3
  fit`;

export async function timeStudyPeer(designs: Design[], runs: number, file: string): Promise<Timing | null> {
  const total = { seconds: 0, kkt: 0 };
  for (const design of designs) {
    const { n, p } = design;
    const matrix = matrixOf(design);
    const ranges = combineSettings({}, p).map((setting) => ({ setting, first: 0, count: PEER_RUNS }));
    const packed = drawTask.run(matrix, { seed, dataset: design.name as string }, ranges);
    const draws = packed.flatMap((each, k) => unpackDraws(each, ranges[k], n));
    const columns = Array.from({ length: p }, (_, j) => columnOf(matrix, j).subarray(0, n));
    const listed = draws.flatMap(({ columns, y }) => [columns.length, ...columns, ...y]);
    await writeFile(file, [...columns, new Float64Array(2 * n), Float64Array.from([draws.length].concat(listed))]);
    const timing = timePeer(file, n, p, [[PATHS, runs / PEER_RUNS]]);
    if (!timing) return null;
    total.seconds += timing.seconds;
    total.kkt = Math.max(total.kkt, timing.kkt ?? 0);
  }
  return total;
}
