/** From a file's bytes to its lines. */
import { InputError } from '../data/errors.ts';
import { checkLimit } from '../data/limits.ts';

/** A `Blob` or a `File`, or as much of one as reading needs. */
export interface Contents {
  size: number;
  stream(): ReadableStream<Uint8Array<ArrayBuffer>>;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

/** A file's first bytes, one character each. */
export async function signatureOf(contents: Contents, length = 8): Promise<string> {
  return String.fromCharCode(...new Uint8Array(await contents.slice(0, Math.min(length, contents.size)).arrayBuffer()));
}

/** Gives the errors of decoders and libraries the file's name. */
export function unreadable(source: string, cause: unknown): InputError {
  if (cause instanceof InputError) return cause;
  return new InputError(`${source} could not be read: ${(cause as Error).message}`, { cause });
}

/** The lines of UTF-8 text, plain or gzipped, a batch at a time. */
export async function* readLines(contents: Contents, source: string): AsyncGenerator<string[]> {
  checkLimit('bytes of text', contents.size, source);
  const gzipped = (await signatureOf(contents)).startsWith('\x1f\x8b');
  const bytes = gzipped ? contents.stream().pipeThrough(new DecompressionStream('gzip')) : contents.stream();
  const reader = bytes.pipeThrough(new TextDecoderStream('utf-8', { fatal: true })).getReader();
  const next = () =>
    reader.read().catch((cause) => {
      if (!/decod|encoded/i.test(cause.message)) throw unreadable(source, cause);
      throw new InputError(`${source} is not UTF-8 text; save it as "CSV UTF-8"`, { cause });
    });

  let [partial, afterReturn, size, count] = ['', false, 0, 0];
  try {
    for (let chunk = await next(); !chunk.done; chunk = await next()) {
      const text: string = afterReturn && chunk.value[0] === '\n' ? chunk.value.slice(1) : chunk.value;
      if (text.includes('\0')) throw new InputError(`${source} is not UTF-8 text; save it as "CSV UTF-8"`);
      afterReturn = text.endsWith('\r');
      const lines = (text.includes('\r') ? text.replaceAll(/\r\n?/g, '\n') : text).split('\n');
      lines[0] = partial + lines[0];
      checkLimit('characters in a line', lines[0].length, source);
      partial = lines.pop() as string;
      size += text.length;
      count += lines.length;
      checkLimit('bytes of text', size, source);
      checkLimit('rows', count, source);
      yield lines;
    }
    yield [partial];
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** A small file's whole text. */
export async function readText(contents: Contents, source: string): Promise<string> {
  const all: string[] = [];
  let size = 0;
  for await (const lines of readLines(contents, source)) {
    for (const line of lines) size += all[all.push(line) - 1].length;
    checkLimit('characters in a line', size, source);
  }
  return all.join('\n');
}
