/** From a file's bytes to its lines. */
import { InputError } from '../data/errors.ts';
import { checkLimit } from '../data/limits.ts';

/** A `Blob` or a `File`, or as much of one as reading needs. */
export interface Contents {
  size: number;
  stream(): ReadableStream<Uint8Array<ArrayBuffer>>;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

const LINE_FEED = 10;
const RETURN = 13;

/** A file's first bytes, one character each. */
export async function signatureOf(contents: Contents, length = 8): Promise<string> {
  return String.fromCharCode(...new Uint8Array(await contents.slice(0, Math.min(length, contents.size)).arrayBuffer()));
}

/** Gives the errors of decoders and libraries the file's name. */
export function unreadable(source: string, cause: unknown): InputError {
  if (cause instanceof InputError) return cause;
  return new InputError(`${source} could not be read: ${(cause as Error).message}`, { cause });
}

/** A file's bytes, gunzipped if need be, in blocks that end with a line. Whole blocks decode fastest. */
async function* readBlocks(contents: Contents, source: string): AsyncGenerator<Uint8Array> {
  checkLimit('bytes of text', contents.size, source);
  const gzipped = (await signatureOf(contents)).startsWith('\x1f\x8b');
  const reader = (
    gzipped ? contents.stream().pipeThrough(new DecompressionStream('gzip')) : contents.stream()
  ).getReader();
  let block = new Uint8Array(0);
  let [held, size] = [0, 0];
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const bytes = chunk.value;
      size += bytes.length;
      checkLimit('bytes of text', size, source);
      if (held + bytes.length > block.length) {
        const larger = new Uint8Array(2 * (held + bytes.length));
        larger.set(block.subarray(0, held));
        block = larger;
      }
      block.set(bytes, held);
      // A return at the very end may be half of a line's end.
      const end = bytes.lastIndexOf(LINE_FEED) + 1 || bytes.subarray(0, -1).lastIndexOf(RETURN) + 1;
      if (end > 0) {
        yield block.subarray(0, held + end);
        block.set(bytes.subarray(end));
        held = 0;
      }
      held += bytes.length - end;
      checkLimit('bytes in a line', held, source);
    }
    yield block.subarray(0, held);
  } catch (error) {
    throw unreadable(source, error);
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** The lines of UTF-8 text, plain or gzipped, a batch at a time. */
export async function* readLines(contents: Contents, source: string): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let count = 0;
  for await (const block of readBlocks(contents, source)) {
    const text = decoder.decode(block);
    if (text.includes('\ufffd') || text.includes('\0'))
      throw new InputError(`${source} is not UTF-8 text; save it as "CSV UTF-8"`);
    const lines = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
    if (lines.at(-1) === '') lines.pop();
    count += lines.length;
    checkLimit('rows', count, source);
    yield lines;
  }
}

/** A small file's whole text. */
export async function readText(contents: Contents, source: string): Promise<string> {
  const all: string[] = [];
  let size = 0;
  for await (const lines of readLines(contents, source)) {
    for (const line of lines) size += all[all.push(line) - 1].length;
    checkLimit('bytes in a line', size, source);
  }
  return all.join('\n');
}
