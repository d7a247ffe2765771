/**
 * Iterative sure independence screening (Fan and Lv 2008; Fan, Samworth and Wu 2009). Each round
 * shortlists the n/ln n variables of largest partial correlation given those already chosen, and lets
 * SCAD and the extended BIC pick among them. It finds variables that matter only jointly.
 */
import { indices } from '../data/indices.ts';
import type { Fit } from '../engine/backend.ts';
import { rankSeconds } from '../engine/cost.ts';
import { centredAt } from '../engine/cpu/columns.ts';
import { rowsOf, STANDARD_SCALING } from '../engine/problem.ts';
import { runTask } from '../engine/threads/pool.ts';
import { largestByMagnitude } from '../linalg/top-k.ts';
import { type Conditioning, conditioningTask } from './conditioning.ts';
import { taperOf } from './penalties.ts';
import type { Sample, Screener, Screening } from './screeners.ts';

interface Search {
  sample: Sample;
  state: Conditioning;
  found: Screening;
}

/** A round takes only a few variables, so its path is short and coarse. */
const GRID = { count: 30, minRatio: 0.01 };

export async function iterateScreening(screener: Screener, samples: Sample[], keep: number): Promise<Screening[]> {
  const { matrix, session, covariates, tolerance } = screener;
  const everything = indices(matrix.p);
  const searches = samples.map((sample): Search => {
    const rows = rowsOf(sample);
    const columns = sample.columns ?? everything;
    const start = { basis: [], residual: centredAt(sample.y, rows), explained: new Float64Array(columns.length) };
    const state = { rows, columns, ...start, fresh: covariates, shortlist: [] };
    return { sample, state, found: { ranking: [], scores: [], lambda: null, kkt: 0 } };
  });
  const { length: rows } = searches[0].state.rows;
  const count = Math.ceil(rows / Math.log(rows));
  const seconds = ({ columns, fresh }: Conditioning) =>
    (3 + fresh.length) * rankSeconds(matrix.n, columns.length, 'correlation');

  for (let open = searches; open.length > 0; ) {
    const states = await runTask(
      conditioningTask,
      matrix,
      count,
      open.map(({ state }) => state),
      seconds,
      session.quiet,
    );
    for (const [k, search] of open.entries()) search.state = states[k];
    open = open.filter(({ state }) => state.shortlist.length > 0);
    const replicates = open.map(({ sample, state, found }) => {
      const given = [...covariates, ...found.ranking];
      const columns = Uint32Array.from([...given, ...state.shortlist], (position) => state.columns[position]);
      // Each candidate is penalised on the scale of what the given variables leave of it.
      const spreads = state.shortlist.map((position) => Math.sqrt(1 - state.explained[position]));
      const penaltyFactors = Float64Array.of(...given.map(() => 0), ...spreads);
      const model = { alpha: 1, taper: taperOf('scad', 'gaussian'), refit: true };
      return { ...sample, ...model, columns, penaltyFactors, maxSize: given.length + Math.ceil(count / 2) };
    });
    const batch = { ...STANDARD_SCALING, replicates, grid: GRID, tolerance, summary: 'coefficients' as const };
    const paths = await session.solvePaths(matrix, batch, session.quiet);

    open = open.filter(({ state, found }, k) => {
      const given = covariates.length + found.ranking.length;
      const { indices, values } = pickFit(paths[k].fits, given, state);
      const standardised = values.map((value, m) => value * matrix.scales[replicates[k].columns[indices[m]]]);
      for (const m of largestByMagnitude(Float32Array.from(standardised), indices.length)) {
        if (indices[m] < given || found.ranking.length === keep) continue;
        found.ranking.push(state.shortlist[indices[m] - given]);
        found.scores.push(standardised[m]);
        state.fresh.push(replicates[k].columns[indices[m]]);
      }
      found.kkt = Math.max(found.kkt, paths[k].kkt);
      return state.fresh.length > 0 && found.ranking.length < keep;
    });
  }
  session.control.advance(samples.length);
  return searches.map(({ found }) => found);
}

/** The best by the extended BIC. If that adds nothing, the chosen set still grows, by about a quarter. */
function pickFit(fits: Fit[], given: number, { rows: { length: n }, columns }: Conditioning): Fit {
  const bic = ({ devianceRatio, df }: Fit) =>
    n * Math.log(Math.max(1 - devianceRatio, 1e-12)) + df * Math.log(n * columns.length ** 2);
  const best = fits.reduce((least, fit) => (bic(fit) < bic(least) ? fit : least));
  return best.df > given ? best : (fits.find(({ df }) => df > 1.25 * given) ?? fits[fits.length - 1]);
}
