import { indices } from '../data/indices.ts';
import type { Matrix } from '../data/matrix.ts';
import type { Path, PathReplicate, RankBatch } from '../engine/backend.ts';
import { defaultGrid, STANDARD_SCALING, worstKkt } from '../engine/problem.ts';
import type { Session } from '../engine/session.ts';
import { METHODS, type PathMethod, type ScreeningMethod } from '../estimators/methods.ts';
import { withPenalty } from '../estimators/penalties.ts';
import { screenSamples } from '../estimators/screeners.ts';
import type { Trace } from './performance.ts';
import type { Draw } from './scenario.ts';

/** Scenarios of one design and one p, to be traced until their mean model has `size` variables. */
export interface TraceRequest {
  matrix: Matrix;
  p: number;
  /** The runs of each scenario. */
  scenarios: Draw[][];
  size: number;
  tolerance: number;
  session: Session;
}

/** One method's runs in one scenario. */
export interface Traced {
  traces: Trace[];
  /** How many steps every run has taken, unless it ended by itself. */
  steps: number;
  kkt: number;
}

/** The result is indexed by method, then by scenario. */
export async function traceMethods(request: TraceRequest, methods: readonly ScreeningMethod[]): Promise<Traced[][]> {
  const definitions = methods.map((method) => METHODS[method]);
  const penalties = definitions.filter((definition) => 'alpha' in definition);
  const paths = tracePaths(request, penalties);
  return Promise.all(
    definitions.map(async (definition) =>
      'alpha' in definition ? (await paths)[penalties.indexOf(definition)] : traceRanking(request, definition),
    ),
  );
}

async function traceRanking(
  request: TraceRequest,
  { score, iterated }: { score: RankBatch['score']; iterated?: true },
): Promise<Traced[]> {
  const { matrix, p, scenarios, size, session, tolerance } = request;
  const keep = Math.min(p, Math.ceil(size));
  const replicates = scenarios.flat();
  const screener = { matrix, session, tolerance, family: 'gaussian' as const, covariates: [] };
  const rankings = iterated
    ? (await screenSamples(screener, 'isis', replicates, keep)).map(({ ranking }) => ({ positions: ranking }))
    : await session.run((backend, control) => backend.rank(matrix, { replicates, score, keep }, control));
  const sizes = indices(keep + 1).subarray(1);
  const allHits = new Uint32Array(replicates.length * keep);
  // Marks each run's actives with the run's own number, so that nothing needs clearing.
  const activeIn = new Int32Array(p).fill(-1);
  const traces = rankings.map(({ positions }, run) => {
    for (const position of replicates[run].truth) activeIn[position] = run;
    const hits = allHits.subarray(run * keep, (run + 1) * keep);
    for (let rank = 0, found = 0; rank < keep; rank++) {
      found += +(activeIn[positions[rank]] === run);
      hits[rank] = found;
    }
    // Rounds may run out of variables to add.
    return { sizes: positions.length < keep ? sizes.map((each) => Math.min(each, positions.length)) : sizes, hits };
  });
  return scenarios.map((draws) => ({ traces: traces.splice(0, draws.length), steps: keep, kkt: 0 }));
}

/** One method in one scenario. */
interface Cohort {
  draws: PathReplicate[];
  paths: Path<'counts'>[];
  /** The steps that its runs should now take. */
  steps: number;
}

/** The runs before each new estimate of how far the paths must go. */
const WAVES = [8, 40];

/**
 * It is the mean curve that must reach `size`, so no run knows by itself where to stop, and the
 * late steps are the dear ones. Runs go in waves, each as far as the earlier ones say is needed,
 * with a margin. If the mean of all still falls short, the short runs are redone. The curve up to
 * the crossing is therefore the one that whole paths would give.
 */
async function tracePaths(request: TraceRequest, methods: PathMethod[]): Promise<Traced[][]> {
  const { matrix, p, scenarios, size, tolerance, session } = request;
  const grid = defaultGrid(matrix.n, p);
  async function cohortOf({ alpha, penalty }: PathMethod, runs: Draw[]): Promise<Cohort> {
    const draws = runs.map(({ y, columns, truth }) => ({ y, columns, truth, alpha }));
    return {
      draws: await withPenalty(session, matrix, draws, penalty),
      paths: [],
      steps: grid.count,
    };
  }
  const byMethod = await Promise.all(
    methods.map((method) => Promise.all(scenarios.map((runs) => cohortOf(method, runs)))),
  );
  const cohorts = byMethod.flat();
  /** Paths that were stopped, and so could go further. */
  const stopped = new Set<Path<'counts'>>();

  /** Brings the first `runs` runs of every cohort to its `steps`. Returns whether there was anything to do. */
  async function advance(runs: number, maxSize?: number): Promise<boolean> {
    const places: [Cohort, number][] = [];
    const replicates: PathReplicate[] = [];
    for (const cohort of cohorts) {
      const { draws, paths, steps } = cohort;
      for (let run = 0; run < Math.min(runs, draws.length); run++) {
        if (paths[run] && !(stopped.has(paths[run]) && paths[run].sizes.length < steps)) continue;
        const { y, columns, truth, alpha, taper, penaltyFactors } = draws[run];
        places.push([cohort, run]);
        replicates.push({ y, columns, truth, alpha, taper, penaltyFactors, maxSteps: steps, maxSize });
      }
    }
    if (replicates.length === 0) return false;
    const batch = { ...STANDARD_SCALING, replicates, grid, tolerance, summary: 'counts' as const };
    // A run that is redone was counted the first time.
    let uncounted = places.filter(([cohort, run]) => !cohort.paths[run]).length;
    function count(finished: number): void {
      session.control.advance(Math.min(finished, uncounted));
      uncounted = Math.max(0, uncounted - finished);
    }
    const solved = await session.solvePaths(matrix, batch, { ...session.control, advance: count });
    solved.forEach((path, k) => {
      const [cohort, run] = places[k];
      const { sizes } = path;
      cohort.paths[run] = path;
      if (sizes.length === cohort.steps || sizes[sizes.length - 1] >= (maxSize ?? p + 1)) stopped.add(path);
    });
    return true;
  }

  const runs = scenarios[0].length;
  function estimateSteps(): void {
    for (const cohort of cohorts) cohort.steps = stepsNeeded(cohort.paths, runs, size, grid.count);
  }
  for (const [wave, count] of [...WAVES, runs].entries()) {
    await advance(count, wave === 0 ? Math.ceil(1.25 * size) : undefined);
    estimateSteps();
  }
  while (await advance(runs)) estimateSteps();

  return byMethod.map((group) =>
    group.map(({ paths, steps }) => ({
      traces: paths,
      steps,
      kkt: worstKkt(paths),
    })),
  );
}

/** The steps after which the mean size of all `runs` has very likely reached `size`, judging by the `known` ones. */
function stepsNeeded(known: Trace[], runs: number, size: number, most: number): number {
  const count = known.length;
  const sums = new Float64Array(most);
  const squares = new Float64Array(most);
  for (const { sizes } of known) {
    for (let step = 0, reached = 0; step < most; step++) {
      if (step < sizes.length) reached = sizes[step];
      sums[step] += reached;
      squares[step] += reached * reached;
    }
  }
  if (count === runs) return sums.findIndex((sum) => sum / count >= size) + 1 || most;
  const margin = (step: number) =>
    2.2 * Math.sqrt(((1 / count - 1 / runs) * Math.max(0, squares[step] - sums[step] ** 2 / count)) / (count - 1));
  const step = sums.findIndex((sum, step) => sum / count - margin(step) >= size);
  return step < 0 ? most : Math.min(step + 2, most);
}
