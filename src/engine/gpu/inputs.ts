import type { Matrix } from '../../data/matrix.ts';
import type { PathReplicate, Replicate, Scaling } from '../backend.ts';
import { isPlain, scaleResponse, widthOf } from '../problem.ts';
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
  private readonly parts: { offset: number; values: ArrayLike<number>; float: boolean }[] = [];
  private readonly offsets = new Map<ArrayLike<number>, number>();
  /** By response, and then by weights. */
  private readonly responses = new Map<
    Float64Array,
    Map<Float64Array | undefined, { offset: number; scale: number }>
  >();
  private readonly equalWeights: Float64Array;
  words = 0;

  constructor(
    private readonly matrix: Matrix,
    private readonly scaling: Scaling,
  ) {
    this.equalWeights = new Float64Array(matrix.n).fill(1 / matrix.n);
  }

  integers(values: ArrayLike<number> | undefined): number {
    return values?.length ? this.add(values, false, values.length) : NONE;
  }

  /** `length` pads with zeros. */
  floats(values: ArrayLike<number> | undefined, length = values?.length ?? 0): number {
    return values ? this.add(values, true, length) : NONE;
  }

  response(replicate: Replicate): { offset: number; scale: number } {
    const { y, weights } = replicate;
    const byWeights = this.responses.get(y) ?? new Map();
    if (!byWeights.has(weights)) {
      const { mean, scale, constant } = scaleResponse(replicate, this.scaling.intercept);
      const values = new Array<number>(y.length);
      for (let i = 0; i < y.length; i++) values[i] = constant ? 0 : (y[i] - mean) / scale;
      this.responses.set(y, byWeights.set(weights, { scale, offset: this.floats(values, this.matrix.stride) }));
    }
    return byWeights.get(weights);
  }

  /** The fields of the `Replicate` struct that describe a view. */
  view(replicate: Replicate) {
    return {
      response: this.response(replicate).offset,
      weights: this.floats(replicate.weights ?? this.equalWeights, this.matrix.stride),
      columns: this.integers(replicate.columns),
      width: widthOf(this.matrix, replicate),
      penaltyFactors: this.floats(replicate.penaltyFactors),
    };
  }

  /** The fields of the `Job` struct that say how views are centred and scaled. */
  scalingFields(replicates: Replicate[]) {
    const { means, scales } = this.matrix;
    const { intercept, standardize } = this.scaling;
    return {
      plain: +replicates.every((replicate) => isPlain(replicate, this.scaling)),
      centres: intercept ? NONE : this.floats(Array.from(means, (mean, j) => -mean / (scales[j] || 1))),
      scales: standardize ? NONE : this.floats(scales),
    };
  }

  pack(): Uint32Array<ArrayBuffer> {
    const words = new Uint32Array(this.words);
    const floats = new Float32Array(words.buffer);
    for (const { offset, values, float } of this.parts) (float ? floats : words).set(values, offset);
    return words;
  }

  private add(values: ArrayLike<number>, float: boolean, length: number): number {
    const known = this.offsets.get(values);
    if (known !== undefined) return known;
    const offset = this.words;
    this.parts.push({ offset, values, float });
    this.offsets.set(values, offset);
    this.words += length;
    return offset;
  }
}
