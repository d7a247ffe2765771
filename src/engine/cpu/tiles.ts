import { blockOf, type Matrix, offsetInBlock } from '../../data/matrix.ts';
import { heap } from '../../linalg/heap.ts';

/** Small enough to stay in a core's own cache between the copy and the kernel. */
const TILE_BYTES = 1 << 17;

/** Receives `count` columns on the heap as a list, the first being number `first` of those asked for. */
type TileVisitor = (list: number, first: number, count: number) => void;

/** Brings a matrix's columns to the kernels: all at once if they fit `residentBytes`, or else in tiles. */
class Tiles {
  /** Heap values from one column to the next. */
  private readonly step: number;
  private readonly resident: boolean;
  private readonly capacity: number;
  private readonly start: number;
  private readonly list: number;
  private loaded = false;

  constructor(
    private readonly matrix: Matrix,
    private readonly blocks: Float64Array[] | Int16Array[],
    residentBytes: number,
  ) {
    const columnBytes = matrix.stride * blocks[0].BYTES_PER_ELEMENT;
    this.step = columnBytes / 8;
    this.resident = matrix.p * columnBytes <= residentBytes;
    this.capacity = this.resident ? matrix.p : 4 * Math.ceil(TILE_BYTES / columnBytes / 4);
    this.start = heap.reserve(this.capacity * this.step);
    this.list = heap.allocateList(this.capacity);
  }

  /** Visits the given columns, or all of them. */
  visit(columns: Uint32Array | undefined, visitor: TileVisitor): void {
    const count = columns?.length ?? this.matrix.p;
    heap.scoped(() => {
      const list = heap.allocateList(count);
      const { i32 } = heap;
      if (columns) i32.set(columns, 2 * list);
      else for (let j = 0; j < count; j++) i32[2 * list + j] = j;
      this.visitListed(list, count, undefined, visitor);
    });
  }

  /** Visits the columns whose positions in `subset`, or else in the matrix, are listed on the heap. */
  visitListed(positions: number, count: number, subset: Uint32Array | undefined, visitor: TileVisitor): void {
    const { start, step, list, resident, capacity } = this;
    if (resident && !this.loaded) this.copy(0, capacity, 0);
    this.loaded = true;
    for (let first = 0; first < count; first += capacity) {
      const size = Math.min(capacity, count - first);
      const { i32 } = heap;
      const from = 2 * positions + first;
      const to = 2 * list;
      const base = resident ? start : 0;
      const scale = resident ? step : 1;
      if (subset) for (let c = 0; c < size; c++) i32[to + c] = base + Math.imul(subset[i32[from + c]], scale);
      else for (let c = 0; c < size; c++) i32[to + c] = base + Math.imul(i32[from + c], scale);
      if (!resident) this.gather(size);
      visitor(list, first, size);
    }
  }

  /** Copies in the columns that the list numbers, by runs, and points the list at the copies. */
  private gather(size: number): void {
    const { start, step } = this;
    const { i32 } = heap;
    const to = 2 * this.list;
    for (let c = 0, run = 1; c < size; c += run) {
      for (run = 1; c + run < size && i32[to + c + run] === i32[to + c] + run; ) run++;
      this.copy(i32[to + c], run, c);
    }
    for (let c = 0; c < size; c++) i32[to + c] = start + c * step;
  }

  /** Copies `count` neighbouring columns, which may span blocks, to `place` in the tile. */
  private copy(column: number, count: number, place: number): void {
    const { matrix } = this;
    const block = this.blocks[blockOf(matrix, column)];
    const offset = offsetInBlock(matrix, column);
    const values = block.subarray(offset, offset + count * matrix.stride);
    const target = this.start + place * this.step;
    if (values instanceof Int16Array) heap.i16.set(values, 4 * target);
    else heap.f64.set(values, target);
    const copied = values.length / matrix.stride;
    if (copied < count) this.copy(column + copied, count - copied, place + copied);
  }
}

const EXACT_BYTES = 6 * 2 ** 20;

/**
 * A resident sketch more than doubles the speed of scans. Each thread may always keep a small one,
 * and the threads share a further 100 MB and the sketch's own size between them.
 */
function sketchBytes({ stride, p, threads = Number.POSITIVE_INFINITY }: Matrix): number {
  return 12e6 + Math.min(1e9, (100e6 + 2 * stride * p) / threads);
}

export interface MatrixTiles {
  exact: Tiles;
  sketch: Tiles;
}

let current: (MatrixTiles & { id: number }) | undefined;

/** The tiles of a matrix. They sit at the bottom of the heap until another matrix is used, so call this first. */
export function tilesOf(matrix: Matrix): MatrixTiles {
  if (current?.id !== matrix.id) {
    heap.top = 0;
    current = {
      id: matrix.id,
      exact: new Tiles(matrix, matrix.blocks, EXACT_BYTES),
      sketch: new Tiles(matrix, matrix.sketches, sketchBytes(matrix)),
    };
  }
  return current;
}

/** Maps `items` with the matrix's tiles in place, freeing the heap after each. */
export function mapOnHeap<Item, Result>(
  matrix: Matrix,
  items: Item[],
  work: (item: Item, index: number) => Result,
): Result[] {
  tilesOf(matrix);
  return items.map((item, index) => heap.scoped(() => work(item, index)));
}
