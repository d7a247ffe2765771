/** What the text of one cell means. */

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

const [PLUS, COMMA, MINUS, POINT, ZERO, NINE, SMALL_E] = [...'+,-.09e'].map((each) => each.charCodeAt(0));
/** Those that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const MOST_INTERNED = 1 << 16;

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
  private readonly interned = new Map<string, string>();

  /** Without `decimal`, either mark is read, and `marks` tells which were met. */
  constructor(private readonly decimal?: DecimalMark) {}

  /** NaN for a missing value or a word. */
  read(cell: string, row: number, column: number): number {
    const text = cell.trim();
    const digits = text[0] === '−' ? `-${text.slice(1)}` : text;
    const scanned = this.scan(digits, 0, -1, row);
    const value = this.end === digits.length ? scanned : Number.NaN;
    const isWord = Number.isNaN(value) && !MISSING.has(text.toLowerCase());
    if (isWord || ((text[0] === '0' || value > Number.MAX_SAFE_INTEGER) && text.length > 1 && isWhole(text))) {
      if (!this.words.has(column)) this.words.set(column, []);
      (this.words.get(column) as string[])[row] = this.intern(text);
    }
    return value;
  }

  /**
   * Reads the unquoted cells of `line` from `start` on, without making a string of each. They go to
   * `values`, from `column` up to its length. Returns where it stopped: past the line's end if it read all.
   */
  readRun(line: string, start: number, delimiter: string, row: number, column: number, values: Float64Array) {
    const stop = delimiter.charCodeAt(0);
    let at = start;
    for (; at <= line.length && column < values.length; column++) {
      let value = this.scan(line, at, stop, row);
      let end = this.end;
      const padded = value >= 1 && line.charCodeAt(at) === ZERO;
      if (!(value <= Number.MAX_SAFE_INTEGER) || padded || (end < line.length && line.charCodeAt(end) !== stop)) {
        end = line.indexOf(delimiter, at);
        if (end < 0) end = line.length;
        value = this.read(line.slice(at, end), row, column);
      }
      values[column] = value;
      at = end + 1;
    }
    return { at, column };
  }

  /**
   * Reads as much of a decimal number as there is. Digits that a double holds, times or over a power of
   * ten that it holds, round correctly (Clinger 1990, "How to read floating point numbers accurately").
   */
  private scan(text: string, start: number, stop: number, row: number): number {
    const { length } = text;
    let at = start;
    const sign = at < length ? text.charCodeAt(at) : 0;
    if (sign === MINUS || sign === PLUS) at++;
    const firstDigit = at;
    let [digits, markAt, mark, code] = [0, -1, 0, 0];
    for (; at < length; at++) {
      code = text.charCodeAt(at);
      if (code >= ZERO && code <= NINE) digits = digits * 10 + (code - ZERO);
      else if (markAt < 0 && code !== stop && this.isMark(code)) {
        markAt = at;
        mark = code;
      } else break;
    }
    this.end = at;
    if (at - firstDigit === (markAt < 0 ? 0 : 1)) return Number.NaN;

    let power = markAt < 0 ? 0 : markAt + 1 - at;
    if (at < length && (code | 32) === SMALL_E) power += this.scanExponent(text, at + 1);
    if (mark !== 0 && mark !== this.settledMark) this.noteMark(text, start, mark, stop, row);
    if (digits > Number.MAX_SAFE_INTEGER || !(Math.abs(power) < POWERS_OF_TEN.length)) {
      const written = text.slice(start, this.end);
      return Number(mark === COMMA ? written.replace(',', '.') : written);
    }
    const size = power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power];
    return sign === MINUS ? -size : size;
  }

  private isMark(code: number): boolean {
    return code === POINT ? this.decimal !== 'comma' : code === COMMA && this.decimal !== 'point';
  }

  /** Moves `end` past the exponent, if it has digits. */
  private scanExponent(text: string, start: number): number {
    const sign = text.charCodeAt(start);
    let exponent = 0;
    for (let at = sign === MINUS || sign === PLUS ? start + 1 : start; at < text.length; this.end = ++at) {
      const code = text.charCodeAt(at);
      if (code < ZERO || code > NINE) break;
      exponent = exponent * 10 + (code - ZERO);
    }
    return sign === MINUS ? -exponent : exponent;
  }

  private noteMark(line: string, start: number, mark: number, stop: number, row: number): void {
    // A date or a version only begins like a number.
    if (this.end < line.length && line.charCodeAt(this.end) !== stop) return;
    const text = line.slice(start, this.end);
    const kind = mark === COMMA ? 'comma' : 'point';
    const use = this.marks[kind] ?? { row, text: keptText(text), certain: false };
    this.marks[kind] = use;
    use.certain ||= !/^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);
    if (use.certain) this.settledMark = mark;
  }

  /** Levels repeat, so they share one string. */
  private intern(text: string): string {
    const known = this.interned.get(text);
    if (known !== undefined) return known;
    const copy = keptText(text);
    if (this.interned.size < MOST_INTERNED) this.interned.set(copy, copy);
    return copy;
  }
}
