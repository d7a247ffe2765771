import type { ColumnSource } from './input.ts';
import { findTwins, type Twins } from './twins.ts';

/**
 * A design with every column at mean 0 and variance 1 (divisor n). Constant columns are all zero.
 * It is plain data, so it can be posted to a worker; where memory can be shared, nothing is copied.
 */
export interface Matrix {
  /** Tells matrices apart in the caches of workers. */
  id: number;
  n: number;
  p: number;
  /** Values from one column to the next: n, padded with zeros to a multiple of 8. */
  stride: number;
  blockColumns: number;
  /** The columns in f64, column-major, `blockColumns` to a block. */
  blocks: Float64Array[];
  /** The same columns rounded to 16 bits at norm `SKETCH_NORM`, to rule variables out cheaply. */
  sketches: Int16Array[];
  /** The caller's column j is `means[j] + scales[j] · column j`. A constant column has scale 0. */
  means: Float64Array;
  scales: Float64Array;
  /** Null when no two columns are equal. */
  twins: Twins | null;
  /** In a worker, the number of threads that were given this matrix. */
  threads?: number;
}

/** The largest norm at which each entry fits 16 bits. Products of two such vectors fit 32. */
export const SKETCH_NORM = 32767;

/** A spread this small beside the values themselves is rounding, as between 0.3 and 0.1 + 0.2. */
export const ROUNDING = 4 * Number.EPSILON;

export const canShareMemory = typeof SharedArrayBuffer !== 'undefined';

const BLOCK_VALUES = 1 << 23;
const PANEL_COLUMNS = 32;
let matricesBuilt = 0;

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Rounds a value within ±32767. The shift makes truncation round, at a fraction of `Math.round`'s cost. */
export function toInt16(value: number): number {
  return ((value + 32768.5) | 0) - 32768;
}

export function blockOf(matrix: Matrix, column: number): number {
  return (column / matrix.blockColumns) | 0;
}

export function offsetInBlock(matrix: Matrix, column: number): number {
  return (column % matrix.blockColumns) * matrix.stride;
}

/** A view of one standardised column, with its padding. */
export function columnOf(matrix: Matrix, column: number): Float64Array {
  const offset = offsetInBlock(matrix, column);
  return matrix.blocks[blockOf(matrix, column)].subarray(offset, offset + matrix.stride);
}

export function buildMatrix(source: ColumnSource): Matrix {
  const { n, p } = source;
  const stride = roundUp(n, 8);
  const blockColumns = Math.ceil(BLOCK_VALUES / stride);
  const allocate = (bytes: number) => (canShareMemory ? new SharedArrayBuffer(bytes) : new ArrayBuffer(bytes));
  const matrix: Matrix = {
    id: ++matricesBuilt,
    n,
    p,
    stride,
    blockColumns,
    blocks: [],
    sketches: [],
    means: new Float64Array(allocate(8 * p)),
    scales: new Float64Array(allocate(8 * p)),
    twins: null,
  };
  for (let first = 0; first < p; first += blockColumns) {
    const values = Math.min(blockColumns, p - first) * stride;
    matrix.blocks.push(new Float64Array(allocate(8 * values)));
    matrix.sketches.push(new Int16Array(allocate(2 * values)));
  }

  const panel = new Float64Array(Math.min(p, PANEL_COLUMNS) * n);
  const probe = Float64Array.from({ length: n }, (_, i) => Math.sin((i + 1) ** 2) / Math.sqrt(n));
  const fingerprints = new Float64Array(p);
  for (let first = 0; first < p; first += PANEL_COLUMNS) {
    const count = Math.min(PANEL_COLUMNS, p - first);
    source.read(first, count, panel);
    for (let j = 0; j < count; j++) fingerprints[first + j] = storeColumn(matrix, first + j, panel, j * n, probe);
  }
  matrix.twins = findTwins(fingerprints, matrix.scales, (column) => columnOf(matrix, column));
  for (const [original, ...copies] of matrix.twins?.sets ?? []) {
    for (const copy of copies) makeExactTwin(columnOf(matrix, original), columnOf(matrix, copy));
  }
  return matrix;
}

/** Removes the rounding between twins, so that their scores tie exactly and the lower index comes first. */
function makeExactTwin(original: Float64Array, copy: Float64Array): void {
  const sign = Math.sign(original.reduce((sum, value, i) => sum + value * copy[i], 0));
  copy.set(original.map((value) => sign * value));
}

/** Standardises one column of `panel` into the matrix. Returns its product with `probe`. */
function storeColumn(matrix: Matrix, column: number, panel: Float64Array, start: number, probe: Float64Array): number {
  const { n } = matrix;
  // Measuring from the first value is exact for a small spread around a huge mean.
  const origin = panel[start];
  let sum = 0;
  let size = 0;
  for (let i = 0; i < n; i++) {
    const shifted = panel[start + i] - origin;
    sum += shifted;
    size += Math.abs(shifted);
  }
  const shift = sum / n;
  matrix.means[column] = origin + shift;
  if (size <= ROUNDING * n * Math.abs(origin)) return 0;

  // Dividing by `size` first keeps the squares from overflowing or vanishing.
  const shrink = 1 / size;
  let squares = 0;
  for (let i = 0; i < n; i++) {
    const centred = (panel[start + i] - origin - shift) * shrink;
    panel[start + i] = centred;
    squares += centred * centred;
  }
  const stretch = Math.sqrt(n / squares);
  matrix.scales[column] = size / stretch;

  const block = matrix.blocks[blockOf(matrix, column)];
  const sketch = matrix.sketches[blockOf(matrix, column)];
  const offset = offsetInBlock(matrix, column);
  const toSketch = SKETCH_NORM / Math.sqrt(n);
  let fingerprint = 0;
  for (let i = 0; i < n; i++) {
    const value = panel[start + i] * stretch;
    block[offset + i] = value;
    sketch[offset + i] = toInt16(value * toSketch);
    fingerprint += value * probe[i];
  }
  return fingerprint;
}
