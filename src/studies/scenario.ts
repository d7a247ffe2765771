import { indices } from '../data/indices.ts';
import { columnOf, type Matrix } from '../data/matrix.ts';
import { RandomStream } from '../data/random.ts';
import { rankReplicates } from '../engine/cpu/rank.ts';
import type { Task } from '../engine/threads/pool.ts';

export const CORRELATIONS = ['norm', 'high'] as const;

/** How the runs of a scenario are simulated. */
export interface StudySetting {
  /** The number of columns drawn from the design for each run. */
  p: number;
  /** The root mean square of the signal, over the standard deviation of the noise. */
  snr: number;
  /** The number of active variables. */
  s0: number;
  /** `norm` draws the actives at random; `high` takes one at random and those most correlated with it. */
  corr: (typeof CORRELATIONS)[number];
}

/** Lists of values to combine into settings. */
export type SettingValues = { [Key in keyof StudySetting]?: readonly StudySetting[Key][] };

/**
 * Every combination of the given values, the last varying fastest. The defaults give the 16 settings
 * of Bühlmann and Mandozzi (2014), cut down if there are only `columns` columns to draw from.
 */
export function combineSettings(values: SettingValues, columns: number): StudySetting[] {
  const { p = [...new Set([250, 1000].map((each) => Math.min(each, columns)))], snr = [2, 8] } = values;
  const fitting = [5, 20].filter((each) => each < Math.min(...p));
  const { s0 = fitting.length > 0 ? fitting : [1], corr = CORRELATIONS } = values;
  return p.flatMap((p) => snr.flatMap((snr) => s0.flatMap((s0) => corr.map((corr) => ({ p, snr, s0, corr })))));
}

/** One simulated data set. `truth` holds positions in `columns`. */
export interface Draw {
  y: Float64Array;
  columns: Uint32Array;
  truth: Uint32Array;
}

/** Consecutive runs of one setting. */
export interface RunRange {
  setting: StudySetting;
  first: number;
  count: number;
}

/**
 * The draws of a range, one after another in flat arrays, which cross between threads far faster than
 * many small ones.
 */
type PackedDraws = Draw;

export const drawTask: Task<{ seed: number; dataset: string }, RunRange, PackedDraws> = {
  name: 'draw',
  run(matrix, { seed, dataset }, ranges) {
    // Constant columns carry no signal, so they are never drawn.
    const usable = indices(matrix.p).filter((column) => matrix.scales[column] > 0);
    const deck = usable.slice();
    return ranges.map((range) => {
      const { p, snr, s0, corr } = range.setting;
      const { count } = range;
      const packed = {
        y: new Float64Array(count * matrix.n),
        columns: new Uint32Array(count * p),
        truth: new Uint32Array(count * s0),
      };
      for (const [run, draw] of unpackDraws(packed, range, matrix.n).entries()) {
        const random = new RandomStream(seed, `study ${dataset} ${p} ${snr} ${s0} ${corr}`, range.first + run);
        deck.set(usable);
        draw.columns.set(random.deal(deck, p));
        simulate(matrix, range.setting, random, draw);
      }
      return packed;
    });
  },
};

export function unpackDraws({ y, columns, truth }: PackedDraws, { setting, count }: RunRange, n: number): Draw[] {
  return Array.from({ length: count }, (_, run) => ({
    y: y.subarray(run * n, (run + 1) * n),
    columns: columns.subarray(run * setting.p, (run + 1) * setting.p),
    truth: truth.subarray(run * setting.s0, (run + 1) * setting.s0),
  }));
}

export function drawSeconds(n: number, { setting, count }: RunRange): number {
  return count * setting.p * (1e-8 + 1e-10 * n);
}

/** Fills in the actives and the response of a draw whose columns are chosen. */
function simulate(matrix: Matrix, { p, snr, s0, corr }: StudySetting, random: RandomStream, draw: Draw): void {
  const { n } = matrix;
  const { y, columns, truth } = draw;
  if (corr === 'norm') {
    // Positions are drawn too: ties go to the lowest position, which must not favour the actives.
    const chosen = new Set<number>();
    while (chosen.size < s0) chosen.add(random.below(p));
    truth.set([...chosen]);
  } else {
    const anchor = columnOf(matrix, columns[random.below(p)]).subarray(0, n);
    truth.set(rankReplicates(matrix, { score: 'correlation', keep: s0 }, [{ y: anchor, columns }])[0].positions);
  }
  for (const position of truth) {
    const column = columnOf(matrix, columns[position]);
    const coefficient = random.sign();
    for (let i = 0; i < n; i++) y[i] += coefficient * column[i];
  }
  const sigma = Math.sqrt(y.reduce((sum, signal) => sum + signal * signal, 0) / n) / snr;
  for (let i = 0; i < n; i++) y[i] += sigma * random.normal();
}
