import compiled from '../../build/kernels.wasm';

/**
 * The SIMD routines of `assembly/`. Vectors and matrices are heap indices (see `Heap`), a list is
 * an array of such indices, and lengths are multiples of 4. Outputs need room for 4 spare values.
 */
interface Kernels {
  memory: WebAssembly.Memory;
  /** left · right, of any length. */
  dot(left: number, right: number, length: number): number;
  /** out ← base + factor · vector, of any length. `out` may be either of them. */
  addScaled(base: number, factor: number, vector: number, length: number, out: number): void;
  /** out[c] = list[c] · vector */
  dots(list: number, count: number, vector: number, length: number, out: number): void;
  /** `dots` for 16-bit vectors, whose length is a multiple of 8, with 32-bit results. */
  sketchDots(list: number, count: number, vector: number, length: number, out: number): void;
  /** out += Σ factors[c] · list[c] */
  combine(list: number, count: number, factors: number, length: number, out: number): void;
  /** out += Σ left[c] · right[c]ᵀ. With `lower` 1, only the 4 × 4 blocks on and below the diagonal. */
  addOuter(left: number, right: number, count: number, size: number, out: number, stride: number, lower: 0 | 1): void;
  /** out[i·stride + j] += list[i] · list[j], for j ≤ i and a little beyond. `out` needs its rows padded to a multiple of 4. */
  addGram(list: number, count: number, length: number, out: number, stride: number): void;
  /** column ← column·roots − c·ones, with c = `share` times their product. `out` gets c and the squared norm. */
  reweight(column: number, roots: number, ones: number, length: number, share: number, out: number): void;
  /** out[2c] and out[2c + 1] are the mean and variance of list[c], for weights that sum to 1. */
  moments(list: number, count: number, weights: number, length: number, out: number): void;
  /**
   * Brings the first n values of `column` to mean 0 and variance 1, pads it with zeros, and writes it
   * times `sketchScale` to `sketch` in 16 bits. `out` gets its mean and scale. If its spread is within
   * `rounding` of its size, it becomes zero, with scale 0.
   */
  standardise(
    column: number,
    n: number,
    length: number,
    rounding: number,
    sketch: number,
    sketchScale: number,
    out: number,
  ): void;
  /** bounds ← shrink·bounds + drift·slopes. Writes the entries then above `threshold` to `out`, and counts them. */
  raiseBounds(
    bounds: number,
    slopes: number,
    count: number,
    shrink: number,
    drift: number,
    threshold: number,
    out: number,
  ): number;
  /**
   * For j = entries[c], bounds[j] ← (|products[c]·unit − shift·offsets[j]| + error)·gains[j], with 32-bit
   * products. Cuts `entries` down to those above `threshold`, and counts them.
   */
  resetBounds(
    bounds: number,
    gains: number,
    offsets: number,
    entries: number,
    products: number,
    count: number,
    unit: number,
    shift: number,
    error: number,
    threshold: number,
  ): number;
  /** vector ← R⁻ᵀ vector, for an upper triangular, row-major R of any size. */
  solveTransposed(factor: number, stride: number, size: number, vector: number): void;
  /** vector ← R⁻¹ vector */
  solveUpper(factor: number, stride: number, size: number, vector: number): void;
  /** Turns R into the Cholesky factor of RᵀR without one row and column. */
  removeColumn(factor: number, stride: number, size: number, column: number): void;
}

const bytes = Uint8Array.from(atob(compiled), (character) => character.charCodeAt(0));

export const kernels = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports as unknown as Kernels;
