/** NumPy's arrays. They stay in the file, and are read a band at a time. */
import { float16ToFloat32, parse } from 'npyjs';
import { InputError } from '../../data/errors.ts';
import { checkLimit } from '../../data/limits.ts';
import type { Contents } from '../contents.ts';
import { range, type Table } from '../table.ts';

const BAND_VALUES = 1 << 20;
const LEAST_BAND_STRIPS = 16;

const DECODERS: Record<string, (bytes: ArrayBuffer) => ArrayLike<number>> = {
  f8: (bytes) => new Float64Array(bytes),
  f4: (bytes) => new Float32Array(bytes),
  f2: (bytes) => Float32Array.from(new Uint16Array(bytes), float16ToFloat32),
  i8: (bytes) => Float64Array.from(new BigInt64Array(bytes), Number),
  u8: (bytes) => Float64Array.from(new BigUint64Array(bytes), Number),
  i4: (bytes) => new Int32Array(bytes),
  u4: (bytes) => new Uint32Array(bytes),
  i2: (bytes) => new Int16Array(bytes),
  u2: (bytes) => new Uint16Array(bytes),
  i1: (bytes) => new Int8Array(bytes),
  u1: (bytes) => new Uint8Array(bytes),
  b1: (bytes) => new Uint8Array(bytes),
};

export async function readNpy(contents: Contents, source: string): Promise<Table> {
  const prefix = new DataView(await contents.slice(0, 12).arrayBuffer());
  const start = prefix.getUint8(6) === 1 ? 10 + prefix.getUint16(8, true) : 12 + prefix.getUint32(8, true);
  // Given the header alone, npyjs reads no values.
  const { shape, dtype, fortranOrder } = parse(await contents.slice(0, start).arrayBuffer());
  if (!(dtype in DECODERS)) throw new InputError(`${source} must hold real numbers, but has the type ${dtype}`);
  if (shape.length < 1 || shape.length > 2)
    throw new InputError(`${source} must have 1 or 2 dimensions, but has ${shape.length}`);
  const [rowCount, columnCount = 1] = shape;
  const subject = `${source}, at ${rowCount} × ${columnCount},`;
  checkLimit('values', rowCount * columnCount, subject);
  checkLimit('rows', rowCount, subject);
  checkLimit('columns', columnCount, subject);
  const [strips, length] = fortranOrder ? [columnCount, rowCount] : [rowCount, columnCount];
  const stripBytes = length * Number(dtype[1]);
  if (contents.size < start + strips * stripBytes) throw new InputError(`${subject} is cut short`);

  async function* bands() {
    const most = Math.max(LEAST_BAND_STRIPS, Math.floor(BAND_VALUES / length));
    for (let first = 0; first < strips; first += most) {
      const count = Math.min(most, strips - first);
      const band = contents.slice(start + first * stripBytes, start + (first + count) * stripBytes);
      yield { first, count, values: DECODERS[dtype](await band.arrayBuffer()) };
    }
  }
  return {
    source,
    columnNames: shape.length === 1 ? ['y'] : range(columnCount).map(String),
    rowNames: null,
    rowCount,
    transposed: false,
    annotations: null,
    notes: [],
    order: fortranOrder ? 'column-major' : 'row-major',
    bands,
    words: new Map(),
    placeOf: (row) => `row ${row}`,
  };
}
