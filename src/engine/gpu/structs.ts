/** The host's side of the shaders' structs and constants, read from their source so that each is stated once. */
import record from '../../../shaders/path/record.wgsl';
import state from '../../../shaders/path/state.wgsl';
import batch from '../../../shaders/shared/batch.wgsl';

const source = [batch, state, record].join('\n').replaceAll(/\/\/.*/g, '');

/** A struct whose fields are all `u32` or `f32`. */
class Struct {
  private readonly fields: { name: string; float: boolean }[];
  readonly words: number;

  constructor(name: string) {
    const [body] = source.split(`struct ${name} {`)[1].split('}');
    this.fields = Array.from(body.matchAll(/(\w+): (\w+)/g), ([, name, type]) => ({ name, float: type === 'f32' }));
    this.words = this.fields.length;
  }

  /** An integer field of the struct at `index`. */
  field(words: Uint32Array, index: number, name: string): number {
    return words[index * this.words + this.fields.findIndex((field) => field.name === name)];
  }

  /** Missing fields are 0, and other keys are ignored. */
  pack(values: Record<string, number | undefined>[]): Uint32Array<ArrayBuffer> {
    const words = new Uint32Array(values.length * this.words);
    const floats = new Float32Array(words.buffer);
    const { length } = this.fields;
    // Records of one batch have the same keys, and reading them in order is far quicker than by name.
    const places = Object.keys(values[0]).map((key) => this.fields.findIndex((field) => field.name === key));
    const isFloat = places.map((place) => this.fields[place]?.float);
    for (let k = 0; k < values.length; k++) {
      const record = Object.values(values[k]);
      for (let key = 0; key < places.length; key++) {
        if (places[key] < 0) continue;
        if (isFloat[key]) floats[k * length + places[key]] = record[key] ?? 0;
        else words[k * length + places[key]] = record[key] ?? 0;
      }
    }
    return words;
  }
}

function constant(name: string): number {
  return Number(source.split(`const ${name} = `)[1].split('u;')[0]);
}

export const STRUCTS = {
  job: new Struct('Job'),
  replicate: new Struct('Replicate'),
  slot: new Struct('Slot'),
  path: new Struct('Path'),
};

export const NONE = constant('NONE');
export const ROW_VECTORS = constant('ROW_VECTORS');
export const HEADER_WORDS = constant('HEADER_WORDS');
export const STATUS = { running: constant('RUNNING'), done: constant('DONE'), outgrew: constant('OUTGREW_CAPACITY') };
export const SUMMARY = { counts: constant('COUNTS'), losses: constant('LOSSES'), drafts: constant('DRAFTS') };
