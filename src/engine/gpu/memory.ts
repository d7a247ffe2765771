import { platform } from '#platform';
import { blockOf, type Matrix, offsetInBlock } from '../../data/matrix.ts';
import type { Gpu } from './device.ts';

/** WebGPU's flags, which Node has no globals for. */
export const USAGE = { mapRead: 1, copySource: 4, copyTarget: 8, uniform: 64, storage: 128 };
const STORAGE = USAGE.storage | USAGE.copySource | USAGE.copyTarget;

/** Unused buffers and matrices are kept for the next call, up to this size for each kind, and for this long. */
const KEPT_BYTES = 2 ** 30;
const KEPT_MATRICES = 8;
const KEPT_MILLISECONDS = 10_000;
const UPLOAD_VALUES = 1 << 20;

/** Neighbouring columns of a matrix, in f32. */
export interface Chunk {
  buffer: GPUBuffer;
  firstColumn: number;
  endColumn: number;
}

interface Resident {
  chunks: Promise<Chunk[]>;
  buffers: GPUBuffer[];
  users: number;
}

/** Owns every buffer on a device. */
export class Memory {
  private spare: GPUBuffer[] = [];
  /** By matrix id, least recently used first. */
  private readonly residents = new Map<number, Resident>();
  private cancelCleanUp = () => {};

  constructor(private readonly gpu: Gpu) {}

  /** A buffer of at least `bytes`, with arbitrary contents. Give it back with `release`. */
  take(bytes: number, usage = STORAGE): GPUBuffer {
    // Few distinct sizes make reuse likely.
    const size = Math.max(bytes, Math.min(2 ** Math.ceil(Math.log2(Math.max(bytes, 256))), this.gpu.bufferBytes));
    const index = this.spare.findIndex((buffer) => buffer.size === size && buffer.usage === usage);
    return index >= 0 ? this.spare.splice(index, 1)[0] : this.gpu.device.createBuffer({ size, usage });
  }

  /** Buffers from failed work may be invalid, so they are not `reusable`. Memory may be short then, so none is kept. */
  release(buffers: GPUBuffer[], reusable: boolean): void {
    if (reusable) this.spare = this.spare.concat(buffers);
    else for (const buffer of buffers) buffer.destroy();
    this.trim(reusable ? KEPT_BYTES : 0);
    this.cancelCleanUp();
    this.cancelCleanUp = platform.later(() => this.trim(0), KEPT_MILLISECONDS);
  }

  /** Runs `work` with the matrix on the device, uploading it if it is not there yet. */
  async withMatrix<Result>(matrix: Matrix, work: (chunks: Chunk[]) => Promise<Result>): Promise<Result> {
    const buffers: GPUBuffer[] = [];
    const resident = this.residents.get(matrix.id) ?? { chunks: this.upload(matrix, buffers), buffers, users: 0 };
    this.residents.delete(matrix.id);
    this.residents.set(matrix.id, resident);
    resident.users++;
    try {
      const chunks = await resident.chunks.catch((error) => {
        this.evict(matrix.id);
        throw error;
      });
      return await work(chunks);
    } finally {
      resident.users--;
      this.release([], true);
    }
  }

  private async upload(matrix: Matrix, buffers: GPUBuffer[]): Promise<Chunk[]> {
    const { gpu } = this;
    const { p, stride } = matrix;
    // A dispatch has at most 65,535 workgroups a dimension, and a product's each take 128 columns.
    const chunkColumns = Math.min(Math.floor(gpu.bufferBytes / (4 * stride)), 65_535 * 128);
    const pieceColumns = Math.ceil(UPLOAD_VALUES / stride);
    const piece = new Float32Array(Math.min(p, pieceColumns) * stride);
    const chunks: Chunk[] = [];
    for (let firstColumn = 0; firstColumn < p; firstColumn += chunkColumns) {
      const endColumn = Math.min(p, firstColumn + chunkColumns);
      const size = 4 * stride * (endColumn - firstColumn);
      await gpu.checked(() => buffers.push(gpu.device.createBuffer({ size, usage: STORAGE })));
      const buffer = buffers[buffers.length - 1];
      for (let column = firstColumn, pieces = 1; column < endColumn; pieces++) {
        const offset = offsetInBlock(matrix, column);
        const end = offset + Math.min(pieceColumns, endColumn - column) * stride;
        const values = matrix.blocks[blockOf(matrix, column)].subarray(offset, end);
        piece.set(values);
        await gpu.checked(() => {
          gpu.device.queue.writeBuffer(buffer, 4 * stride * (column - firstColumn), piece, 0, values.length);
          // Waiting now and then lets the driver reuse its staging memory.
          return pieces % 8 === 0 ? gpu.device.queue.onSubmittedWorkDone() : undefined;
        });
        column += values.length / stride;
      }
      chunks.push({ buffer, firstColumn, endColumn });
    }
    return chunks;
  }

  private evict(id: number): void {
    for (const buffer of this.residents.get(id)?.buffers ?? []) buffer.destroy();
    this.residents.delete(id);
  }

  private trim(bytes: number): void {
    const sizeOf = (buffers: GPUBuffer[]) => buffers.reduce((sum, buffer) => sum + buffer.size, 0);
    for (let held = sizeOf(this.spare); held > bytes; ) {
      const oldest = this.spare.shift() as GPUBuffer;
      held -= oldest.size;
      oldest.destroy();
    }
    let held = 0;
    // The latest matrix stays whatever its size, until the device has been idle.
    for (const [age, [id, { buffers, users }]] of [...this.residents].reverse().entries()) {
      held += sizeOf(buffers);
      if (users === 0 && (bytes === 0 || (age > 0 && held > bytes) || age >= KEPT_MATRICES)) this.evict(id);
    }
  }
}
