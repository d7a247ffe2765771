import { kernels } from './kernels.ts';

const PAGE_BYTES = 65536;
/** Pages cost nothing until they are touched, while each growth has a fixed cost. */
const SPARE_PAGES = 256;
const CACHE_LINE = 8;

/**
 * This thread's WebAssembly memory, used as a stack. An index counts f64 values; the same place is
 * `2 · index` in `i32` and `4 · index` in `i16`. Allocating may replace the views, so read them afresh.
 */
class Heap {
  f64 = new Float64Array(kernels.memory.buffer);
  i32 = new Int32Array(kernels.memory.buffer);
  i16 = new Int16Array(kernels.memory.buffer);
  /** Everything from here on is free. */
  top = 0;

  /** Reserves `length` arbitrary values, and the spare room that kernels may write to. */
  reserve(length: number): number {
    const start = this.top;
    const end = (start + length + 4 + CACHE_LINE) & -CACHE_LINE;
    if (end > this.f64.length) this.grow(Math.ceil((8 * (end - this.f64.length)) / PAGE_BYTES) + SPARE_PAGES);
    this.top = end;
    return start;
  }

  /** Reserves `length` zeros. */
  allocate(length: number): number {
    const start = this.reserve(length);
    this.f64.fill(0, start, this.top);
    return start;
  }

  /** Reserves a list of `length` 32-bit integers. */
  allocateList(length: number): number {
    return this.reserve(length / 2);
  }

  /** Reserves `count` vectors side by side, and lists them. */
  allocateVectors(count: number, length: number): { first: number; list: number } {
    const first = this.allocate(count * length);
    const list = this.allocateList(count);
    for (let c = 0; c < count; c++) this.i32[2 * list + c] = first + c * length;
    return { first, list };
  }

  /** Reserves `length` values that begin with a copy of `values`. */
  copyOf(values: ArrayLike<number>, length = values.length): number {
    const start = this.allocate(length);
    this.f64.set(values, start);
    return start;
  }

  /** Runs `work`, then frees what it allocated. */
  scoped<Result>(work: () => Result): Result {
    const { top } = this;
    try {
      return work();
    } finally {
      this.top = top;
    }
  }

  private grow(pages: number): void {
    const { memory } = kernels;
    memory.grow(pages);
    this.f64 = new Float64Array(memory.buffer);
    this.i32 = new Int32Array(memory.buffer);
    this.i16 = new Int16Array(memory.buffer);
  }
}

export const heap = new Heap();
