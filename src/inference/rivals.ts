/** Tries every other variable beside, and in place of, each significant one. */
import { firstTwin, type Matrix } from '../data/matrix.ts';
import { centredAt, centredColumns, correlator } from '../engine/cpu/columns.ts';
import type { Task } from '../engine/threads/pool.ts';
import { dot, LeastSquares } from '../linalg/least-squares.ts';
import { type Aggregation, aggregate } from './aggregate.ts';
import { criticalValue, twoSidedP } from './distributions.ts';
import { noiseOf, type RefitJob } from './refit.ts';

export interface RivalPlan {
  jobs: RefitJob[];
  covariates: number[];
  /** Each significant variable, and the adjusted p-value above which it would no longer be. */
  targets: { variable: number; limit: number }[];
  significance: number;
  aggregation: Aggregation;
}

/** What some columns mean for one target. */
export interface Rivals {
  standIns: { variable: number; pValue: number }[];
  /**
   * The column whose omission biases the target most, on average. Per unit of its standardised
   * coefficient, it moves the target's t by `shifts` in the splits that tested the target.
   */
  confounder: { variable: number; size: number; shifts: number[] };
}

/** One target in one split. Each array has a value for each rival. */
interface Contest {
  df: number;
  multiplicity: number;
  /** The target's |t| with the rival added, and the rival's t in its place, signed so that support is positive. */
  beside: Float32Array;
  instead: Float32Array;
  shifts: Float32Array;
}

/** A column with less than this share of its squared norm outside a model is in its span. */
const SPANNED = 1e-9;

/** The t statistic of a partial correlation. */
function tOf(correlation: number, df: number): number {
  return correlation * Math.sqrt(df / Math.max(1 - correlation * correlation, 1e-18));
}

function contestsIn(matrix: Matrix, plan: RivalPlan, job: RefitJob, rivals: Uint32Array): (Contest | null)[] {
  const { rows, selected } = job;
  const places = plan.targets.map(({ variable }) => selected.indexOf(variable));
  if (places.every((place) => place < 0)) return places.map(() => null);
  const fit = new LeastSquares(centredColumns(matrix, [...selected, ...plan.covariates], rows));
  const y = centredAt(job.y, rows);
  const residual = fit.residual(y);
  const df = rows.length - fit.rank - 1;
  const sigma = noiseOf(y, residual, df);
  const duals = places.map((place) => (place >= 0 && sigma > 0 && fit.isEstimable(place) ? fit.duals[place] : null));
  const { norms, products } = correlator(matrix, rows, rivals, [
    residual,
    ...fit.basis,
    ...duals.filter((dual) => !!dual),
  ]);
  const [withResidual, ...withBasis] = products.splice(0, 1 + fit.rank);
  const outside = new Float64Array(rivals.length).fill(1);
  for (const along of withBasis) for (let k = 0; k < outside.length; k++) outside[k] -= along[k] * along[k];

  return duals.map((dual) => {
    if (!dual) return null;
    // Everything below is what the model's other variables leave. The dual is the target's own direction there.
    const withDual = products.shift() as Float64Array;
    const dualNorm = Math.sqrt(dot(dual, dual));
    const effect = dot(dual, y) / dualNorm;
    const yNorm = Math.hypot(effect, sigma * Math.sqrt(df));
    const own = Math.abs(effect) / yNorm;
    const [beside, instead, shifts] = [0, 1, 2].map(() => new Float32Array(rivals.length));
    for (let k = 0; k < rivals.length; k++) {
      const along = (Math.sign(effect) * withDual[k]) / dualNorm;
      const squares = Math.max(outside[k], 0) + along * along;
      beside[k] = tOf(own, df);
      if (squares < SPANNED || norms[k] === 0) continue;
      const overlap = along / Math.sqrt(squares);
      const theirs = (withResidual[k] + Math.abs(effect) * along) / (yNorm * Math.sqrt(squares));
      const left = (1 - overlap * overlap) * (1 - theirs * theirs);
      beside[k] = left > SPANNED && df > 1 ? tOf((own - overlap * theirs) / Math.sqrt(left), df - 1) : 0;
      instead[k] = Math.sign(overlap) * tOf(theirs, df);
      shifts[k] = (along * norms[k]) / sigma;
    }
    return { df, multiplicity: selected.length, beside, instead, shifts };
  });
}

function judge(matrix: Matrix, plan: RivalPlan, target: number, contests: Contest[], rivals: Uint32Array): Rivals {
  const { significance, aggregation } = plan;
  const { variable, limit } = plan.targets[target];
  const splits = plan.jobs.length;
  const weakest = criticalValue(2 * significance);
  const buffer = new Float64Array(contests.length);
  const standIns: Rivals['standIns'] = [];
  let [confounder, largest] = [0, 0];
  for (let k = 0; k < rivals.length; k++) {
    if (firstTwin(matrix, rivals[k]) === firstTwin(matrix, variable)) continue;
    let [count, shift] = [0, 0];
    for (const { instead, shifts, df } of contests) {
      shift += shifts[k];
      if (instead[k] > weakest) buffer[count++] = twoSidedP(instead[k], df) / 2;
    }
    if (Math.abs(shift) > largest) [confounder, largest] = [k, Math.abs(shift)];
    const pValue = aggregate({ sorted: buffer.subarray(0, count).sort(), splits }, 'order');
    if (pValue > significance) continue;
    for (const [c, { beside, df, multiplicity }] of contests.entries()) {
      buffer[c] = beside[k] > 0 ? Math.min(1, multiplicity * twoSidedP(beside[k], Math.max(1, df - 1))) : 1;
    }
    if (aggregate({ sorted: buffer.sort(), splits }, aggregation) > limit)
      standIns.push({ variable: rivals[k], pValue });
  }
  const shifts = contests.map((contest) => contest.shifts[confounder]);
  return { standIns, confounder: { variable: rivals[confounder], size: largest, shifts } };
}

/** For each list of columns, and each target. */
export const rivalsTask: Task<RivalPlan, Uint32Array, Rivals[]> = {
  name: 'rivals',
  run: (matrix, plan, lists) =>
    lists.map((rivals) => {
      const bySplit = plan.jobs.map((job) => contestsIn(matrix, plan, job, rivals));
      const contestsOf = (target: number) => bySplit.flatMap((contests) => contests[target] ?? []);
      return plan.targets.map((_, target) => judge(matrix, plan, target, contestsOf(target), rivals));
    }),
};
