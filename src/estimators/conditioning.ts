/** Partial correlations with a response, given a set of variables that grows. */
import type { Matrix } from '../data/matrix.ts';
import { centredColumns, correlator } from '../engine/cpu/columns.ts';
import type { Task } from '../engine/threads/pool.ts';
import { addScaled, dot } from '../linalg/least-squares.ts';
import { strongest } from '../linalg/top-k.ts';

export interface Conditioning {
  rows: Uint32Array;
  columns: Uint32Array;
  /** An orthonormal basis of the variables given so far, and what they leave of the centred response. */
  basis: Float64Array[];
  residual: Float64Array;
  /** For each of `columns`, the share of its variance that they explain. */
  explained: Float64Array;
  /** Columns of the design that are still to be given. */
  fresh: number[];
  /** The positions of largest partial correlation, ascending. */
  shortlist: number[];
}

/** A vector with less than this share of its squared norm outside the basis is in its span. */
const SPANNED = 1e-10;

function condition(matrix: Matrix, count: number, state: Conditioning): Conditioning {
  const { rows, columns, basis, residual, explained } = state;
  const known = basis.length;
  for (const vector of centredColumns(matrix, state.fresh, rows)) {
    const before = dot(vector, vector);
    for (const axis of basis) addScaled(vector, -dot(axis, vector), axis);
    const squares = dot(vector, vector);
    if (squares <= SPANNED * before) continue;
    const axis = vector.map((value) => value / Math.sqrt(squares));
    basis.push(axis);
    addScaled(residual, -dot(axis, residual), axis);
  }
  const [scores, ...alongAxes] = correlator(matrix, rows, columns, [residual, ...basis.slice(known)]).products;
  for (const along of alongAxes) for (let k = 0; k < along.length; k++) explained[k] += along[k] * along[k];
  for (let k = 0; k < scores.length; k++)
    scores[k] = 1 - explained[k] > SPANNED ? scores[k] / Math.sqrt(1 - explained[k]) : 0;
  const shortlist = strongest(scores, count).filter((position) => scores[position] !== 0);
  return { ...state, fresh: [], shortlist };
}

/** Its setting is the length of the shortlists. */
export const conditioningTask: Task<number, Conditioning, Conditioning> = {
  name: 'conditioning',
  run: (matrix, count, states) => states.map((state) => condition(matrix, count, state)),
};
