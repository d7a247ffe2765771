/** Opens input files, and writes results. */
import { createReadStream, fstatSync, lstatSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { access, constants, mkdir, open, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { InputError } from '../data/errors.ts';
import { checkLimit } from '../data/limits.ts';
import { type Contents, readText, unreadable } from '../io/contents.ts';
import { datasetName, type ReadOptions, readTable, type Table } from '../io/index.ts';

const STANDARD_INPUT = '-';
const CHUNK_BYTES = 1 << 18;

function sourceName(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

async function drain(pipe: Readable, source: string): Promise<Blob> {
  const chunks: Buffer<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of pipe) {
    chunks.push(chunk);
    size += chunk.length;
    checkLimit('bytes on a pipe', size, source);
  }
  return new Blob(chunks);
}

async function readRange(path: string, start: number, end: number): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(end - start);
  const file = await open(path);
  try {
    for (let done = 0; done < bytes.length; ) {
      const { bytesRead } = await file.read(bytes, done, Math.min(bytes.length - done, 2 ** 30), start + done);
      if (bytesRead === 0) throw new InputError(`${path} changed while it was read`);
      done += bytesRead;
    }
    return bytes.buffer;
  } finally {
    await file.close();
  }
}

/** Node 20's `openAsBlob` would do, but for counting a file's bytes in 32 bits. */
async function openContents(path: string): Promise<Contents> {
  try {
    if (path === STANDARD_INPUT) return await drain(process.stdin, sourceName(path));
    const status = await stat(path);
    if (!status.isFile()) return await drain(createReadStream(path), path);
    const { size } = status;
    return {
      size,
      stream: () =>
        Readable.toWeb(createReadStream(path, { highWaterMark: CHUNK_BYTES })) as ReturnType<Blob['stream']>,
      slice: (start, end) => ({ arrayBuffer: () => readRange(path, Math.min(start, size), Math.min(end, size)) }),
    };
  } catch (error) {
    throw unreadable(sourceName(path), error);
  }
}

export async function loadText(path: string): Promise<string> {
  return readText(await openContents(path), sourceName(path));
}

/** A `path` of - is standard input. */
export async function loadTable(path: string, options?: ReadOptions): Promise<Table> {
  return readTable(await openContents(path), sourceName(path), options);
}

export function nameOfDataset(path: string): string {
  return datasetName(basename(sourceName(path)));
}

/** Links, and other spellings of a path, share these numbers. */
function identity(path: string): string | undefined {
  const options = { bigint: true, throwIfNoEntry: false } as const;
  const status = path === STANDARD_INPUT ? fstatSync(0, options) : statSync(path, options);
  return status && `${status.dev}:${status.ino}`;
}

/**
 * Makes the output folder before the work starts, so that a bad one costs nothing. Returns a
 * function that writes files into it: all or none, and never over one of the `inputs`.
 */
export async function openOutput(folder: string, inputs: (string | undefined)[]) {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (cause) {
    throw new InputError(`--out must be a folder that can be written to: ${(cause as Error).message}`, { cause });
  }
  const sources = inputs.flatMap((path) => (path && identity(path)) || []);

  return async (files: Record<string, string>): Promise<void> => {
    const moves = Object.entries(files).map(([name, text]) => ({
      text,
      draft: join(folder, `.${name}.${process.pid}`),
      path: join(folder, name),
    }));
    for (const { path } of moves) {
      if (sources.includes(identity(path) ?? ''))
        throw new InputError(`${path} is an input and would be overwritten; choose another --out`);
      if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory())
        throw new InputError(`${path} is a folder and cannot be replaced; choose another --out`);
    }
    // With a listener, and nothing awaited, Ctrl-C cannot come between two files.
    const finishFirst = () => {};
    process.on('SIGINT', finishFirst);
    try {
      for (const { draft, text } of moves) writeFileSync(draft, text, { flush: true });
      for (const { draft, path } of moves) renameSync(draft, path);
    } finally {
      for (const { draft } of moves) rmSync(draft, { force: true });
      process.off('SIGINT', finishFirst);
    }
  };
}
