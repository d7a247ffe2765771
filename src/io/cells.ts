/** What the text of one cell means. */
import { EXACT_DIGITS, longDecimal, shortDecimal } from './decimal.ts';

/** By column, then row: the cells that are words, or numbers such as 007 whose spelling may matter. */
export type Words = Map<number, (string | undefined)[]>;

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

const MISSING = new Set(['', '.', 'na', 'n/a', '#n/a', '<na>', 'nan', 'null']);
const NUMBER = /^\s*[+\-−]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?\s*$/i;

/** With either decimal mark. For a few cells; `CellReader` is for all of them. */
export function looksLikeNumber(text: string): boolean {
  return NUMBER.test(text);
}

export function isWhole(text: string): boolean {
  return /^\d+$/.test(text);
}

export function isMissing(text: string): boolean {
  return MISSING.has(text.trim().toLowerCase());
}

export function isBlank(text: string): boolean {
  return text.trim() === '';
}

/** A typed cell of a workbook or a Parquet file, as a CSV file would have it. */
export function cellText(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString().replace('T00:00:00.000Z', '');
  return typeof cell === 'boolean' ? String(cell).toUpperCase() : String(cell ?? '');
}

/**
 * A cell's text, to be kept. Accents get one encoding, so that equal names compare equal. It is a copy,
 * since V8 keeps a whole line alive for as long as a slice of it lives.
 */
export function keptText(text: string): string {
  return ` ${text}`.normalize().slice(1);
}

const PLUS = 43;
const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;
const SMALL_E = 101;
const END = 0;
const LONGEST_NUMBER = 400;
const MOST_INTERNED = 1 << 16;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

function isDigit(code: number): boolean {
  return code >= ZERO && code <= NINE;
}

/** The first use of a decimal mark. It is `certain` once some use cannot be a separator of thousands. */
export interface MarkUse {
  row: number;
  text: string;
  certain: boolean;
}

/** Turns cells into numbers, and keeps those that are words. */
export class CellReader {
  readonly words: Words = new Map();
  readonly marks: Partial<Record<DecimalMark, MarkUse>> = {};
  /** Where `scan` stopped. */
  private end = 0;
  /** The code of a mark whose further uses tell nothing new. */
  private settledMark = 0;
  private readonly cellBytes = new Uint8Array(LONGEST_NUMBER + 1);
  private runBytes = new Uint8Array(0);
  private readonly interned = new Map<string, string>();

  /** Without `decimal`, either mark is read, and `marks` tells which were met. */
  constructor(private readonly decimal?: DecimalMark) {}

  /** NaN for a missing value or a word. */
  read(cell: string, row: number, column: number): number {
    const text = cell.trim();
    const bytes = this.cellBytes;
    const length = Math.min(text.length, bytes.length - 1);
    for (let k = 0; k < length; k++) bytes[k] = Math.min(text.charCodeAt(k), 255);
    if (text[0] === '−') bytes[0] = MINUS;
    bytes[length] = END;
    const scanned = this.scan(bytes, 0, END, row);
    const value = this.end === text.length ? scanned : Number.NaN;
    const isWord = Number.isNaN(value) && !isMissing(text);
    if (isWord || ((text[0] === '0' || value > Number.MAX_SAFE_INTEGER) && text.length > 1 && isWhole(text))) {
      if (!this.words.has(column)) this.words.set(column, []);
      (this.words.get(column) as string[])[row] = this.intern(text);
    }
    return value;
  }

  /**
   * Reads cells that have no quotes, from bytes and without making a string of each. They go to `values`,
   * from `column` up to its length. Returns the next column, and the cells that did not fit.
   */
  readRun(run: string, delimiter: string, row: number, column: number, values: Float64Array) {
    if (this.runBytes.length <= run.length) this.runBytes = new Uint8Array(2 * run.length + 1);
    const bytes = this.runBytes;
    const { read, written } = encoder.encodeInto(run, bytes);
    // Beyond ASCII, bytes and characters are not in step.
    if (read !== run.length || written !== read)
      for (let k = 0; k < run.length; k++) bytes[k] = Math.min(run.charCodeAt(k), 255);
    const stop = delimiter.charCodeAt(0);
    bytes[run.length] = stop;
    let at = 0;
    for (; at <= run.length && column < values.length; column++) {
      let value = this.scan(bytes, at, stop, row);
      let end = this.end;
      if (
        !(value <= Number.MAX_SAFE_INTEGER) ||
        bytes[end] !== stop ||
        (bytes[at] === ZERO && isDigit(bytes[at + 1]))
      ) {
        end = bytes.indexOf(stop, at);
        value = this.read(run.slice(at, end), row, column);
      }
      values[column] = value;
      at = end + 1;
    }
    return { column, rest: at <= run.length ? run.slice(at).split(delimiter) : [] };
  }

  /** Reads as much of a decimal number as there is. `stop` ends a cell, and the last one too. */
  private scan(bytes: Uint8Array, start: number, stop: number, row: number): number {
    const sign = bytes[start];
    const first = sign === MINUS || sign === PLUS ? start + 1 : start;
    let at = first;
    let head = 0;
    let code = bytes[at];
    for (; isDigit(code); code = bytes[++at]) head = head * 10 + (code - ZERO);
    let digits = at - first;
    let power = 0;
    let tail = 0;
    const mark = code !== stop && this.isMark(code) ? code : 0;
    if (mark !== 0) {
      const fraction = ++at;
      const headEnd = at + EXACT_DIGITS - digits;
      for (code = bytes[at]; isDigit(code) && at < headEnd; code = bytes[++at]) head = head * 10 + (code - ZERO);
      for (; isDigit(code); code = bytes[++at]) tail = tail * 10 + (code - ZERO);
      power = fraction - at;
    }
    this.end = at;
    const headIsExact = digits <= EXACT_DIGITS;
    digits -= power;
    if (digits === 0) return Number.NaN;

    if ((code | 32) === SMALL_E) power += this.scanExponent(bytes, at + 1);
    // A date or a version only begins like a number.
    if (mark !== 0 && mark !== this.settledMark && bytes[this.end] === stop)
      this.noteMark(this.scanned(bytes, start), mark, row);
    const size =
      digits <= EXACT_DIGITS ? shortDecimal(head, power) : longDecimal(head, tail, digits - EXACT_DIGITS, power);
    if (!headIsExact || Number.isNaN(size)) return Number(this.scanned(bytes, start).replace(',', '.'));
    return sign === MINUS ? -size : size;
  }

  private scanned(bytes: Uint8Array, start: number): string {
    return decoder.decode(bytes.subarray(start, this.end));
  }

  private isMark(code: number): boolean {
    return code === POINT ? this.decimal !== 'comma' : code === COMMA && this.decimal !== 'point';
  }

  /** Moves `end` past the exponent, if it has digits. */
  private scanExponent(bytes: Uint8Array, start: number): number {
    const sign = bytes[start];
    let exponent = 0;
    for (let at = sign === MINUS || sign === PLUS ? start + 1 : start; isDigit(bytes[at]); this.end = ++at)
      exponent = exponent * 10 + (bytes[at] - ZERO);
    return sign === MINUS ? -exponent : exponent;
  }

  private noteMark(text: string, mark: number, row: number): void {
    const kind = mark === COMMA ? 'comma' : 'point';
    const use = this.marks[kind] ?? { row, text, certain: false };
    this.marks[kind] = use;
    use.certain ||= !/^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);
    if (use.certain) this.settledMark = mark;
  }

  /** Levels repeat, so they share one string. */
  private intern(text: string): string {
    if (this.interned.size === MOST_INTERNED) return keptText(text);
    const known = this.interned.get(text);
    if (known !== undefined) return known;
    const copy = keptText(text);
    this.interned.set(copy, copy);
    return copy;
  }
}
