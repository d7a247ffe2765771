import { InputError, listSome } from './errors.ts';
import { type ColumnSource, columnSource, type MatrixInput } from './input.ts';
import { buildMatrix, columnOf, type Matrix, MatrixDraft } from './matrix.ts';
import { list, parseOptions, text, v } from './options.ts';

export interface DesignOptions {
  /** One name for each variable. */
  names?: readonly string[];
  /** The name of the data set, which labels it in a study's tables. */
  name?: string;
}

const designOptions = v.strictObject({ names: v.optional(list(text)), name: v.optional(text) });
const matrices = new WeakMap<Design, Matrix>();

/** A checked and standardised copy of a matrix. Build it once and pass it as `x` to skip that work in every call. */
export class Design {
  /** Number of samples (rows). */
  readonly n: number;
  /** Number of variables (columns). */
  readonly p: number;
  readonly name: string | null;
  readonly names: readonly string[] | null;
  /** Columns that never vary. They get a zero coefficient. */
  readonly constantColumns: readonly number[];
  /** Sets of columns that are equal, up to sign, once standardised. */
  readonly identicalColumns: readonly (readonly number[])[];

  constructor(x: MatrixInput | MatrixDraft, options: DesignOptions = {}) {
    const { names, name } = parseOptions(designOptions, options);
    const source = x instanceof MatrixDraft ? x : columnSource(x);
    if (source.n < 2 || source.p < 1) {
      throw new InputError(`x needs at least 2 rows and 1 column, but is ${source.n} × ${source.p}`);
    }
    if (names && names.length !== source.p) {
      throw new InputError(`names has ${names.length} entries, but x has ${source.p} columns`);
    }
    const matrix = buildMatrix(source);
    matrices.set(this, matrix);
    this.n = matrix.n;
    this.p = matrix.p;
    this.name = name ?? null;
    this.names = names ?? null;
    const constant: number[] = [];
    for (let j = 0; j < matrix.p; j++) if (matrix.scales[j] === 0) constant.push(j);
    this.constantColumns = constant;
    this.identicalColumns = matrix.twins?.sets ?? [];
  }
}

/** What every function takes as `x`. */
export type DesignInput = Design | MatrixInput;

export function toDesign(x: DesignInput): Design {
  return x instanceof Design ? x : new Design(x);
}

export function matrixOf(design: Design): Matrix {
  return matrices.get(design) as Matrix;
}

/** Reads any `x` on its own scale, without standardising it. */
export function columnsOf(x: DesignInput): ColumnSource {
  if (!(x instanceof Design)) return columnSource(x);
  const matrix = matrixOf(x);
  const { n, p, means, scales } = matrix;
  function read(first: number, count: number, panel: Float64Array, stride: number): void {
    for (let j = first; j < first + count; j++) {
      const column = columnOf(matrix, j);
      for (let i = 0; i < n; i++) panel[(j - first) * stride + i] = means[j] + scales[j] * column[i];
    }
  }
  return { n, p, read };
}

export function designWarnings({ constantColumns, names }: Design): string[] {
  if (constantColumns.length === 0) return [];
  const labels = constantColumns.map((column) => names?.[column] ?? column);
  return [`Constant columns get a zero coefficient: ${listSome(labels)}`];
}

/** The sets of identical columns that have a member in any of `selections`. */
export function identicalSetsAmong(design: Design, selections: number[][]): number[][] {
  const { twins } = matrixOf(design);
  if (!twins) return [];
  const met = new Set<number>();
  for (const columns of selections) for (const column of columns) met.add(twins.setOf[column]);
  return twins.sets.filter((_, set) => met.has(set)).map((set) => [...set]);
}
