import type { Matrix } from '../../data/matrix.ts';
import type { Replicate, Scaling } from '../backend.ts';
import { isPlain, type ScaledResponse, scaleResponse, widthOf } from '../problem.ts';
import { NONE } from './structs.ts';

/** Collects the arrays of a batch into the shaders' `inputs` buffer, each array once. */
export class Inputs {
  private readonly parts: { offset: number; values: ArrayLike<number>; float: boolean }[] = [];
  private readonly offsets = new Map<ArrayLike<number>, number>();
  private readonly responses = new Map<
    Float64Array,
    { weights?: Float64Array; offset: number; scaled: ScaledResponse }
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

  response(replicate: Replicate): { offset: number; scaled: ScaledResponse } {
    const { y, weights } = replicate;
    const known = this.responses.get(y);
    if (known && known.weights === weights) return known;
    const scaled = scaleResponse(replicate, this.scaling.intercept);
    const values = new Array<number>(y.length);
    for (let i = 0; i < y.length; i++) values[i] = scaled.constant ? 0 : (y[i] - scaled.mean) / scaled.scale;
    const entry = { weights, scaled, offset: this.floats(values, this.matrix.stride) };
    this.responses.set(y, entry);
    return entry;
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
