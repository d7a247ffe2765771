import { cut } from '../data/indices.ts';
import { columnOf, distinctColumns, firstTwin, type Matrix } from '../data/matrix.ts';
import { cpuBackend } from '../engine/cpu/backend.ts';
import type { Session } from '../engine/session.ts';

export interface CorrelatedPair {
  /** The lower index first. */
  variables: [number, number];
  correlation: number;
}

/** Each column is paired with at most this many others, its closest. */
const NEIGHBOURS = 8;
const COLUMNS_AT_ONCE = 4096;

/** Pairs each of `columns` with its closest neighbours, identical columns aside. The strongest pairs come first. */
export async function closestPairs(matrix: Matrix, columns: number[], least: number, session: Session) {
  const { n, p } = matrix;
  const score = 'correlation';
  const keep = Math.min(p, NEIGHBOURS + 1);
  // Identical columns would crowd out the others, so each set is there once.
  const distinct = distinctColumns(matrix);
  const view = distinct.length < p ? distinct : undefined;
  const own = [...new Set(columns.map((column) => firstTwin(matrix, column)))];
  const pairs = new Map<number, CorrelatedPair>();
  let largest = 0;
  for (const part of cut(own, COLUMNS_AT_ONCE)) {
    const replicates = part.map((column) => ({ y: columnOf(matrix, column).slice(0, n), columns: view }));
    const rough = await session.run((backend, control) => backend.rank(matrix, { replicates, score, keep }, control));
    const shortlists = rough.map(({ positions }, k) => ({
      y: replicates[k].y,
      columns: Uint32Array.from(positions, (position) => view?.[position] ?? position),
    }));
    const exact = await cpuBackend.rank(matrix, { replicates: shortlists, score, keep }, session.quiet);
    for (const [k, { positions, scores }] of exact.entries()) {
      for (let rank = 0; rank < positions.length; rank++) {
        const [a, b] = [part[k], shortlists[k].columns[positions[rank]]].sort((a, b) => a - b);
        if (a === b) continue;
        largest = Math.max(largest, Math.abs(scores[rank]));
        if (Math.abs(scores[rank]) >= least) pairs.set(a * p + b, { variables: [a, b], correlation: scores[rank] });
      }
    }
  }
  return { largest, pairs: [...pairs.values()].sort((a, b) => Math.abs(b.correlation) - Math.abs(a.correlation)) };
}
