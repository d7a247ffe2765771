import { describe, InputError } from './errors.ts';

/** A matrix held in one flat array. */
export interface FlatMatrix {
  data: ArrayLike<number>;
  /** `[samples, variables]` */
  shape: readonly [number, number];
  /** `row-major` stores one sample after another, `column-major` one variable after another. */
  order: 'row-major' | 'column-major';
}

/** Samples by variables: an array of rows, or a flat array with its shape and order. */
export type MatrixInput = readonly ArrayLike<number>[] | FlatMatrix;

/** A checked matrix, read a few columns at a time so that it is never copied whole. */
export interface ColumnSource {
  n: number;
  p: number;
  /** Writes columns `first` to `first + count - 1` into `panel`, `stride` values apart. */
  read(first: number, count: number, panel: Float64Array, stride: number): void;
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

export function columnSource(x: MatrixInput): ColumnSource {
  return Array.isArray(x) ? fromRows(x) : fromFlat(x as FlatMatrix);
}

function notFinite(value: unknown, row: number, column: number): InputError {
  return new InputError(
    `x has ${describe(value)} at row ${row}, column ${column} (counting from 0); every value must be a finite number`,
  );
}

function fromRows(rows: readonly ArrayLike<number>[]): ColumnSource {
  const n = rows.length;
  const p = rows[0]?.length ?? 0;
  for (let i = 0; i < n; i++) {
    if (!isList(rows[i])) throw new InputError(`x must be an array of rows, but row ${i} is ${describe(rows[i])}`);
    if (rows[i].length !== p) throw new InputError(`x has ${rows[i].length} values in row ${i}, but ${p} in row 0`);
  }
  function read(first: number, count: number, panel: Float64Array, stride: number): void {
    for (let i = 0; i < n; i++) {
      const row = rows[i];
      for (let j = 0; j < count; j++) {
        const value = row[first + j];
        if (!Number.isFinite(value)) throw notFinite(value, i, first + j);
        panel[j * stride + i] = value;
      }
    }
  }
  return { n, p, read };
}

function fromFlat(x: FlatMatrix): ColumnSource {
  if (!isList(x?.data)) {
    throw new InputError(`x must be an array of rows, { data, shape, order } or a Design, but is ${describe(x)}`);
  }
  const { data, shape, order } = x;
  if (!isList(shape) || shape.length !== 2 || !shape.every(Number.isInteger)) {
    throw new InputError('x.shape must be two whole numbers, [rows, columns]');
  }
  if (order !== 'row-major' && order !== 'column-major') {
    throw new InputError(`x.order must be "row-major" or "column-major", but is ${describe(order)}`);
  }
  const [n, p] = shape;
  if (data.length !== n * p) throw new InputError(`x.shape is ${n} × ${p}, but x.data has ${data.length} values`);
  const [rowStep, columnStep] = order === 'row-major' ? [p, 1] : [1, n];
  // Rows go in bands, which keeps both the reads and the writes in cache under either order.
  const band = order === 'row-major' ? 16 : n;
  function read(first: number, count: number, panel: Float64Array, stride: number): void {
    for (let top = 0; top < n; top += band) {
      const bottom = Math.min(n, top + band);
      for (let j = 0; j < count; j++) {
        const start = (first + j) * columnStep;
        for (let i = top; i < bottom; i++) {
          const value = data[start + i * rowStep];
          if (!Number.isFinite(value)) throw notFinite(value, i, first + j);
          panel[j * stride + i] = value;
        }
      }
    }
  }
  return { n, p, read };
}

/** Copies a list of `length` finite numbers. `per` names what each belongs to, such as "row of x". */
export function readVector(name: string, values: unknown, length: number, per: string): Float64Array {
  if (!isList(values)) throw new InputError(`${name} must be an array of numbers, but is ${describe(values)}`);
  if (values.length !== length) {
    throw new InputError(`${name} has ${values.length} values, but needs ${length}, one for each ${per}`);
  }
  const vector = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    if (!Number.isFinite(values[i])) {
      throw new InputError(`${name}[${i}] is ${describe(values[i])}; every value must be a finite number`);
    }
    vector[i] = values[i] as number;
  }
  return vector;
}

/** One response, or an array of responses, each with one value per sample. */
export type Responses = ArrayLike<number> | readonly ArrayLike<number>[];

/** One result for one response; an array of them for an array of responses. */
export type PerResponse<Y extends Responses, Result> = Y extends ArrayLike<number> ? Result : Result[];

/** Checks `y`, and gives a function that returns results in the same form: one, or an array. */
export function readResponses<Y extends Responses>(y: Y, n: number) {
  const several = Array.isArray(y) && isList(y[0]);
  return {
    responses: several
      ? Array.from(y, (response, k) => readVector(`y[${k}]`, response, n, 'row of x'))
      : [readVector('y', y, n, 'row of x')],
    likeInput: <Result>(results: Result[]) => (several ? results : results[0]) as PerResponse<Y, Result>,
  };
}
