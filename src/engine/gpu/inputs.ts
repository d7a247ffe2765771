import type { Matrix } from '../../data/matrix.ts';
import type { PathReplicate, Replicate, Scaling } from '../backend.ts';
import { isPlain, scaledValue, scaleResponse, widthOf } from '../problem.ts';
import { NONE } from './structs.ts';

/** Neighbouring replicates that differ only in their response can share the work on their view. */
export function distinctViews(replicates: PathReplicate[]): { views: PathReplicate[]; viewOf: number[] } {
  const parts = ['weights', 'columns', 'penaltyFactors', 'groups'] as const;
  const views: PathReplicate[] = [];
  const viewOf = replicates.map((replicate, k) => {
    if (k === 0 || parts.some((part) => replicate[part] !== replicates[k - 1][part])) views.push(replicate);
    return views.length - 1;
  });
  return { views, viewOf };
}

/** Collects the arrays of a batch into the shaders' `inputs` buffer, each array once. */
export class Inputs {
  /** Column lists are most of a study's bytes. They come first, and go to the device from where they lie. */
  private readonly columnRuns: { buffer: ArrayBufferLike; byteOffset: number; bytes: number }[] = [];
  private readonly columnWords: number;
  /** Everything else. */
  private words = new Uint32Array(1024);
  private floatWords = new Float32Array(this.words.buffer);
  private used = 0;
  private readonly offsets = new Map<ArrayLike<number>, number>();
  private readonly responses = new Map<Float64Array, { weights?: Float64Array; offset: number; scale: number }>();
  private readonly equalWeights: Float64Array;

  constructor(
    private readonly matrix: Matrix,
    private readonly scaling: Scaling,
    private readonly replicates: Replicate[],
  ) {
    this.equalWeights = new Float64Array(matrix.n).fill(1 / matrix.n);
    let words = 0;
    for (const { columns } of replicates) {
      if (!columns || this.offsets.has(columns)) continue;
      this.offsets.set(columns, words);
      words += columns.length;
      const { buffer, byteOffset, byteLength } = columns;
      const run = this.columnRuns.at(-1);
      if (run?.buffer === buffer && run.byteOffset + run.bytes === byteOffset) run.bytes += byteLength;
      else this.columnRuns.push({ buffer, byteOffset, bytes: byteLength });
    }
    this.columnWords = words;
  }

  get bytes(): number {
    return 4 * (this.columnWords + this.used);
  }

  integers(values: ArrayLike<number> | undefined): number {
    return values?.length ? (this.offsets.get(values) ?? this.add(values, 'words', values.length)) : NONE;
  }

  /** `length` pads with zeros. */
  floats(values: ArrayLike<number> | undefined, length = values?.length ?? 0): number {
    return values ? (this.offsets.get(values) ?? this.add(values, 'floatWords', length)) : NONE;
  }

  private response(replicate: Replicate): { offset: number; scale: number } {
    const { y, weights } = replicate;
    const known = this.responses.get(y);
    if (known && known.weights === weights) return known;
    const scaled = scaleResponse(replicate, this.scaling.intercept);
    const start = this.extend(this.matrix.stride);
    const { floatWords } = this;
    for (let i = 0; i < y.length; i++) floatWords[start + i] = scaledValue(scaled, y[i]);
    const entry = { weights, offset: this.columnWords + start, scale: scaled.scale };
    this.responses.set(y, entry);
    return entry;
  }

  /** The fields of the `Replicate` struct that describe a view, and the response's scale. */
  view(replicate: Replicate) {
    const { offset, scale } = this.response(replicate);
    return {
      scale,
      response: offset,
      weights: this.floats(replicate.weights ?? this.equalWeights, this.matrix.stride),
      columns: this.integers(replicate.columns),
      width: widthOf(this.matrix, replicate),
      penaltyFactors: this.floats(replicate.penaltyFactors),
    };
  }

  /** The fields of the `Job` struct that say how views are centred and scaled. */
  scalingFields() {
    const { means, scales } = this.matrix;
    const { intercept, standardize } = this.scaling;
    return {
      plain: +this.replicates.every((replicate) => isPlain(replicate, this.scaling)),
      centres: intercept ? NONE : this.floats(Array.from(means, (mean, j) => -mean / (scales[j] || 1))),
      scales: standardize ? NONE : this.floats(scales),
    };
  }

  upload(queue: GPUQueue, target: GPUBuffer): void {
    let written = 0;
    for (const { buffer, byteOffset, bytes } of this.columnRuns) {
      queue.writeBuffer(target, written, buffer, byteOffset, bytes);
      written += bytes;
    }
    queue.writeBuffer(target, written, this.words, 0, this.used);
  }

  private add(values: ArrayLike<number>, kind: 'words' | 'floatWords', length: number): number {
    const start = this.extend(length);
    this[kind].set(values, start);
    this.offsets.set(values, this.columnWords + start);
    return this.columnWords + start;
  }

  /** Makes room for `length` zeros, and returns where they begin. */
  private extend(length: number): number {
    const start = this.used;
    this.used += length;
    if (this.used > this.words.length) {
      const words = new Uint32Array(2 * this.used);
      words.set(this.words);
      this.words = words;
      this.floatWords = new Float32Array(words.buffer);
    }
    return start;
  }
}
