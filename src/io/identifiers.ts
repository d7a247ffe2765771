/** Tells the columns that name samples from those that measure them. */
import { isWhole } from './cells.ts';
import { type Column, type Frame, textAt } from './frame.ts';
import { range } from './table.ts';

/** What R, pandas and readr call a column of row names. */
const ROW_HEADER = /^(|index|row[ _.]?names?|unnamed: 0(\.\d+)?|\.\.\.1|#)$/i;
const ID_HEADER =
  /^(.*[ _.-]id|[fi]?id|(sample|patient|subject|participant|specimen|donor|animal|record|row|obs)s?[ _.-]?(id|name|no\.?|nr\.?|num|number|code|#)?|name|barcode|accession)$/i;
const CAMEL_ID_HEADER = /[a-z]I[dD]$/;
/** Fewer samples may count upward, or all differ, by chance. */
const LEAST_TO_TELL = 5;

export interface Identifiers {
  /** The column that has them, or -1 for the header or an array's row numbers. */
  variable: number;
  ids: string[];
  /** Whether they only number the rows. */
  positional: boolean;
}

function countsUpward(values: ArrayLike<number>): boolean {
  if (!Number.isInteger(values[0])) return false;
  for (let i = 1; i < values.length; i++) if (values[i] !== values[0] + i) return false;
  return true;
}

/** Whether a column that is used as a variable deserves a warning. */
export function resemblesIds(values: Float64Array, isFirstAmongFractions: boolean): boolean {
  if (values.length < LEAST_TO_TELL || !values.every(Number.isInteger)) return false;
  const ascends = values.every((value, i) => i === 0 || value > values[i - 1]);
  return (
    (ascends && (values.length > 9 || countsUpward(values))) ||
    (isFirstAmongFractions && new Set(values).size === values.length)
  );
}

function isIdHeader(name: string): boolean {
  return ROW_HEADER.test(name) || ID_HEADER.test(name) || CAMEL_ID_HEADER.test(name);
}

function holdsIds(column: Column, ids: string[], header: string, isFirst: boolean): boolean {
  const measures = column.numbers.some((value) => !Number.isNaN(value) && !(Number.isInteger(value) && value >= 0));
  if (measures || ids.every((id) => id === '')) return isFirst && header === '';
  if (isFirst && isIdHeader(header)) return true;
  const distinct = new Set(ids).size;
  // Few values under such a header are a grouping, such as a donor's.
  if (isIdHeader(header)) return distinct > ids.length / 2 || ids.every(isWhole);
  if (ids.every(isWhole)) return isFirst && ids.length >= LEAST_TO_TELL && countsUpward(column.numbers);
  const words = ids.filter((id) => !isWhole(id));
  const enough = isFirst || ids.length >= LEAST_TO_TELL;
  return enough && distinct === ids.length && words.length > ids.length / 2 && !words.some(resemblesNumber);
}

/** Such as 1,234.5, 12%, $3, <0.1 or 5 mg. */
export function resemblesNumber(word: string): boolean {
  return (
    /^[(<>≤≥~]?\s*[-+−]?[$€£]?\s*\d[\d.,'’\s]*(%|[$€£)*]|\s[a-zµ/]{1,5})?$/i.test(word) && !/^\d+\.\d+\.\d+$/.test(word)
  );
}

/**
 * Every list of names that a frame has for its samples, the likeliest first. `used` are variables by the
 * user's word. `id` names the column, or is false if there is none.
 */
export async function findIdentifiers(
  frame: Frame,
  used: ReadonlySet<string>,
  id?: string | false,
): Promise<Identifiers[]> {
  const { sampleNames, table, written, names, n } = frame;
  if (sampleNames) return [{ variable: -1, ids: sampleNames, positional: false }];
  if (!table.rowNames) return [{ variable: -1, ids: range(n).map(String), positional: true }];
  if (id === false) return [];
  const named = id === undefined ? -1 : frame.find(id);
  const candidates = range(names.length).filter(
    (j) => j === named || (!used.has(names[j]) && (j === 0 || frame.words.has(j) || isIdHeader(written[j]))),
  );
  const found: Identifiers[] = [];
  for (const [k, column] of (await frame.columns(candidates)).entries()) {
    const variable = candidates[k];
    const ids = variable === 0 ? table.rowNames : range(n).map((i) => textAt(column, i));
    const positional =
      variable !== named &&
      ROW_HEADER.test(written[variable]) &&
      countsUpward(column.numbers) &&
      column.numbers[0] <= 1;
    if (variable === named || holdsIds(column, ids, written[variable], variable === 0))
      found.push({ variable, ids, positional });
  }
  const rank = ({ variable, positional }: Identifiers) => (variable === named ? 0 : positional ? 2 : 1);
  return found.sort((a, b) => rank(a) - rank(b));
}
