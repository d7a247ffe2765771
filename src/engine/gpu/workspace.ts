import type { Matrix } from '../../data/matrix.ts';
import type { Control, Replicate, Scaling } from '../backend.ts';
import { isPlain, widthOf } from '../problem.ts';
import type { Gpu } from './device.ts';
import type { Inputs } from './inputs.ts';
import { type Chunk, type Memory, USAGE } from './memory.ts';
import { type Kernel, type Programs, THREADS, TILE } from './programs.ts';
import { STRUCTS } from './structs.ts';

/** What an operation on the GPU works with. */
export interface Context {
  gpu: Gpu;
  memory: Memory;
  programs: Programs;
  pace: { seconds: number };
  matrix: Matrix;
  chunks: Chunk[];
  control: Control;
}

type Fields = Record<string, number | undefined>;

/** What each place and each replicate needs. The fields go to the `Job` struct as they are. */
export interface Layout {
  width: number;
  /** In quads. */
  vectorStride: number;
  scalarStride: number;
  outputStride: number;
  capacity: number;
}

export interface Dispatch {
  kernel: Kernel;
  groups: [number, number?, number?];
  /** The part of the design to bind, if the kernel reads it. */
  chunk?: Chunk;
  fields?: Fields;
}

const MOST_GROUPS = 65_535;
/** Several workspaces live at once, so each stays well under what a large device would allow. */
const WORKSPACE_BYTES = 2 ** 28;
/** Below this many replicates, most of a tile's arithmetic would be wasted. */
const LEAST_TILED = 5;
const UNIFORM_ALIGNMENT = 256;

/** The widest view of a batch, and the words that its tables of per-column values take. */
export function tablesFor(matrix: Matrix, replicates: Replicate[], scaling: Scaling) {
  const width = replicates.reduce((widest, replicate) => Math.max(widest, widthOf(matrix, replicate)), 0);
  return { width, words: (replicates.every((replicate) => isPlain(replicate, scaling)) ? 2 : 5) * width };
}

/** How many items of `words` each fit one buffer of a workspace. 0 if not even one fits the device. */
export function fitting({ bufferBytes }: Gpu, ...words: number[]): number {
  const bytes = 4 * Math.max(...words);
  return bytes > bufferBytes
    ? 0
    : Math.min(MOST_GROUPS, Math.max(1, Math.floor(Math.min(bufferBytes, WORKSPACE_BYTES) / bytes)));
}

export interface Plan {
  layout: Layout;
  places: number;
  inputs: Inputs;
  /** One `Replicate` struct each. */
  records: Fields[];
  /** Further fields of the `Job` struct. */
  fields: Fields & { plain: number };
}

/** The buffers of one part of a batch, and the means to run kernels on them. */
export class Workspace {
  private readonly taken: GPUBuffer[] = [];
  private bound: GPUBuffer[] = [];
  readonly count: number;

  private constructor(
    private readonly context: Context,
    private readonly plan: Plan,
  ) {
    this.count = plan.records.length;
  }

  /** Output and scalars start at zero. The buffers are given back when `work` ends, however it ends. */
  static async use<Result>(context: Context, plan: Plan, work: (space: Workspace) => Promise<Result>): Promise<Result> {
    const space = new Workspace(context, plan);
    let sound = false;
    try {
      await context.gpu.checked(() => space.allocate());
      const result = await work(space);
      sound = true;
      return result;
    } finally {
      context.memory.release(space.taken, sound);
    }
  }

  /** Works out the views' column means and scales, where they have their own. */
  describeViews(): Dispatch[] {
    return this.plan.fields.plain ? [] : this.overColumns({ program: 'describe' });
  }

  /** Multiplies the design with every replicate's multiplier. */
  products(replicates: Replicate[]): Dispatch[] {
    if (this.count < LEAST_TILED || replicates.some(({ columns }) => columns))
      return this.overColumns({ program: 'columns' });
    return this.context.chunks.map((chunk) => ({
      kernel: { program: 'allColumns' },
      groups: [Math.ceil(this.count / TILE), Math.ceil((chunk.endColumn - chunk.firstColumn) / TILE)],
      chunk,
    }));
  }

  /** Runs the dispatches in order, as one submission. It resolves once they are queued. */
  async submit(dispatches: Dispatch[]): Promise<void> {
    const { gpu, programs, matrix, chunks, control, memory } = this.context;
    const { device } = gpu;
    if (dispatches.length === 0) return;
    const pipelines = await Promise.all(dispatches.map(({ kernel }) => programs.get(kernel)));
    control.signal?.throwIfAborted();
    const shared = {
      rows: matrix.n,
      quads: matrix.stride / 4,
      endReplicate: this.count,
      ...this.plan.layout,
      ...this.plan.fields,
    };
    const jobs = new Uint32Array((dispatches.length * UNIFORM_ALIGNMENT) / 4);
    let uniforms: GPUBuffer | undefined;
    await gpu.checked(() => {
      uniforms = this.take(jobs.byteLength, USAGE.uniform | USAGE.copyTarget);
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (const [index, { groups, chunk = chunks[0], fields }] of dispatches.entries()) {
        const { buffer, ...columns } = chunk;
        const offset = index * UNIFORM_ALIGNMENT;
        jobs.set(STRUCTS.job.pack([{ ...shared, ...columns, ...fields }]), offset / 4);
        const resources = [
          { buffer: uniforms, offset, size: UNIFORM_ALIGNMENT },
          { buffer },
          ...this.bound.map((buffer) => ({ buffer })),
        ];
        const entries = resources.map((resource, binding) => ({ binding, resource }));
        pass.setPipeline(pipelines[index]);
        pass.setBindGroup(0, device.createBindGroup({ layout: programs.layout, entries }));
        pass.dispatchWorkgroups(groups[0], groups[1] ?? 1, groups[2] ?? 1);
      }
      pass.end();
      device.queue.writeBuffer(uniforms, 0, jobs);
      device.queue.submit([encoder.finish()]);
    });
    // The queue keeps its order, so the next writer cannot disturb what was just submitted.
    memory.release(this.taken.splice(this.taken.indexOf(uniforms as GPUBuffer), 1), true);
  }

  /** Waits for the work so far, and reads the first `words` of a buffer. */
  async read(source: 'scalars' | 'output' | 'paths', words: number): Promise<Uint32Array> {
    const { gpu, control, memory } = this.context;
    let staging: GPUBuffer | undefined;
    const result = await gpu.checked(async () => {
      const target = this.take(4 * words, USAGE.mapRead | USAGE.copyTarget);
      staging = target;
      const encoder = gpu.device.createCommandEncoder();
      encoder.copyBufferToBuffer(this.bound[{ scalars: 3, output: 4, paths: 6 }[source]], 0, target, 0, 4 * words);
      gpu.device.queue.submit([encoder.finish()]);
      await target.mapAsync(USAGE.mapRead, 0, 4 * words);
      const copy = new Uint32Array(target.getMappedRange(0, 4 * words).slice(0));
      target.unmap();
      return copy;
    });
    memory.release(this.taken.splice(this.taken.indexOf(staging as GPUBuffer), 1), true);
    control.signal?.throwIfAborted();
    return result;
  }

  readOutput(): Promise<Uint32Array> {
    return this.read('output', this.count * this.plan.layout.outputStride);
  }

  private overColumns(kernel: Kernel): Dispatch[] {
    const groups: Dispatch['groups'] = [Math.ceil(this.plan.layout.width / THREADS), this.count];
    return this.context.chunks.map((chunk) => ({ kernel, groups, chunk }));
  }

  private take(bytes: number, usage?: number): GPUBuffer {
    const buffer = this.context.memory.take(bytes, usage);
    this.taken.push(buffer);
    return buffer;
  }

  private allocate(): void {
    const { device } = this.context.gpu;
    const { layout, places, inputs, records } = this.plan;
    const encoder = device.createCommandEncoder();
    const packed = STRUCTS.replicate.pack(records);
    const [replicates, inputWords] = [this.take(packed.byteLength), this.take(inputs.bytes)];
    device.queue.writeBuffer(replicates, 0, packed);
    inputs.upload(device.queue, inputWords);
    const cleared = (words: number) => {
      const buffer = this.take(4 * words);
      encoder.clearBuffer(buffer, 0, 4 * words);
      return buffer;
    };
    // In the order of the shaders' bindings, from the third on.
    this.bound = [
      replicates,
      inputWords,
      this.take(16 * places * layout.vectorStride),
      cleared(places * layout.scalarStride),
      cleared(this.count * layout.outputStride),
      this.take(4 * places * layout.capacity * STRUCTS.slot.words),
      cleared(this.count * STRUCTS.path.words),
    ];
    device.queue.submit([encoder.finish()]);
  }
}
