import { heap } from '../linalg/heap.ts';
import { kernels } from '../linalg/kernels.ts';
import { countTowardCollection } from './ballast.ts';
import { indices } from './indices.ts';
import type { ColumnSource } from './input.ts';
import { checkLimit } from './limits.ts';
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
const PANEL_VALUES = 1 << 16;
let matricesBuilt = 0;

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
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

/** The other columns that are identical to this one. */
export function twinsOf({ twins }: Matrix, column: number): number[] {
  return twins?.sets[twins.setOf[column]]?.filter((twin) => twin !== column) ?? [];
}

/** The column that stands for this one and its twins. */
export function firstTwin({ twins }: Matrix, column: number): number {
  return twins?.sets[twins.setOf[column]]?.[0] ?? column;
}

/** The columns that vary, with each set of twins there once. */
export function distinctColumns(matrix: Matrix, without: number[] = []): Uint32Array {
  const usable = (column: number) => matrix.scales[column] > 0 && firstTwin(matrix, column) === column;
  return indices(matrix.p).filter((column) => usable(column) && !without.includes(column));
}

/** A matrix's memory, for a reader to fill with raw values in any order. It is then standardised in place. */
export class MatrixDraft implements ColumnSource {
  readonly matrix: Matrix;

  constructor(
    readonly n: number,
    readonly p: number,
  ) {
    this.matrix = allocateMatrix(n, p);
  }

  column(index: number): Float64Array {
    return columnOf(this.matrix, index).subarray(0, this.n);
  }

  read(first: number, count: number, panel: Float64Array, stride: number): void {
    for (let j = 0; j < count; j++) panel.set(this.column(first + j), j * stride);
  }
}

function allocateMatrix(n: number, p: number): Matrix {
  checkLimit('values', n * p, `A design of ${n} × ${p}`);
  checkLimit('columns', p, `A design of ${n} × ${p}`);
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

  countTowardCollection(matrix.blocks);
  return matrix;
}

export function buildMatrix(source: ColumnSource): Matrix {
  const matrix = source instanceof MatrixDraft ? source.matrix : allocateMatrix(source.n, source.p);
  const fingerprints = heap.scoped(() => fillMatrix(matrix, source));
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

/** Standardises the source into the matrix, a panel at a time. Returns each column's product with a fixed vector. */
function fillMatrix(matrix: Matrix, source: ColumnSource): Float64Array {
  const { n, p, stride, blockColumns } = matrix;
  const width = Math.min(p, Math.ceil(PANEL_VALUES / stride));
  const { first: panel, list } = heap.allocateVectors(width, stride);
  const sketch = heap.reserve((width * stride) / 4);
  const out = heap.reserve(width);
  const probe = heap.allocate(stride);
  const { f64, i16 } = heap;
  for (let i = 0; i < n; i++) f64[probe + i] = Math.sin((i + 1) ** 2) / Math.sqrt(n);
  const fingerprints = new Float64Array(p);
  const sketchScale = SKETCH_NORM / Math.sqrt(n);

  for (let first = 0, count = 0; first < p; first += count) {
    count = Math.min(width, p - first, blockColumns - (first % blockColumns));
    const values = f64.subarray(panel, panel + count * stride);
    source.read(first, count, values, stride);
    for (let j = 0; j < count; j++) {
      kernels.standardise(panel + j * stride, n, stride, ROUNDING, sketch + (j * stride) / 4, sketchScale, out);
      matrix.means[first + j] = f64[out];
      matrix.scales[first + j] = f64[out + 1];
    }
    kernels.dots(list, count, probe, stride, out);
    fingerprints.set(f64.subarray(out, out + count), first);
    const [block, offset] = [blockOf(matrix, first), offsetInBlock(matrix, first)];
    matrix.blocks[block].set(values, offset);
    matrix.sketches[block].set(i16.subarray(4 * sketch, 4 * sketch + values.length), offset);
  }
  return fingerprints;
}
