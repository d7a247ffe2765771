/** Turns columns of words into numbers: indicators, or two classes. */
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import { type Column, textAt } from './frame.ts';
import { resemblesNumber } from './identifiers.ts';

/** Fixed, so that the first level is the same on every machine. */
let collator: Intl.Collator | undefined;

function isWord({ numbers, words }: Column, sample: number): boolean {
  return words[sample] !== undefined && Number.isNaN(numbers[sample]);
}

export function requireNumbers(column: Column, samples: readonly number[], advice = ''): void {
  const stray = samples.find((i) => isWord(column, i));
  if (stray !== undefined)
    throw new InputError(`${column.place(stray)} is not a finite number (${describe(column.words[stray])})${advice}`);
}

/** Whether a column holds categories. One of numbers with a stray word, or with units, is an error. */
export function isCategorical(column: Column, samples: readonly number[], advice: string): boolean {
  const words = samples.filter((i) => isWord(column, i)).map((i) => column.words[i] as string);
  if (words.length === 0) return false;
  if (samples.some((i) => !Number.isNaN(column.numbers[i])) || words.every(resemblesNumber))
    requireNumbers(column, samples, `. Correct it or, if these are categories, ${advice}`);
  return true;
}

/** In alphabetical order. Two spellings of one level are an error. */
export function levelsOf(column: Column, samples: readonly number[]): string[] {
  const levels = new Set(samples.map((i) => textAt(column, i)));
  levels.delete('');
  const spellings = new Map<string, string>();
  for (const level of levels) {
    // Genotypes such as Aa and AA do differ by case alone.
    if (level.length <= 2) continue;
    const key = level
      .normalize('NFKC')
      .toLowerCase()
      .replaceAll(/\s+|\.$/g, '');
    if (spellings.has(key)) {
      const place = column.place(samples.find((i) => textAt(column, i) === level) as number);
      throw new InputError(
        `${place} has ${describe(level)}, and also ${describe(spellings.get(key))}; spell them alike`,
      );
    }
    spellings.set(key, level);
  }
  collator ??= new Intl.Collator('en', { numeric: true });
  return [...levels].sort(collator.compare);
}

export function indicatorName(variable: string, level: string): string {
  return `${variable}=${level}`;
}

/** NaN where the cell is missing. */
export function indicator(column: Column, samples: readonly number[], level: string): Float64Array {
  return Float64Array.from(samples, (i) => {
    const text = textAt(column, i);
    return text === '' ? Number.NaN : Number(text === level);
  });
}

export function numbersAt({ numbers }: Column, samples: readonly number[]): Float64Array {
  return Float64Array.from(samples, (i) => numbers[i]);
}

export interface CodedResponse {
  y: number[];
  /** The response's name, or such as `status=tumour` where classes were coded as 0 and 1. */
  response: string;
  /** For a response with two values, the labels of the lower and of the higher. */
  classes: [string, string] | null;
}

/** `chosen` is the class to code as 1, against all others. */
export function codeResponse(
  column: Column,
  samples: number[],
  chosen: string | undefined,
  notes: string[],
): CodedResponse {
  const { name } = column;
  if (chosen === undefined && !isCategorical(column, samples, 'name the one to code as 1 with --case')) {
    const y = Array.from(numbersAt(column, samples));
    const values = [...new Set(y)];
    const classes = values.length === 2 ? values.sort((a, b) => a - b).map(String) : null;
    return { y, response: name, classes: classes as CodedResponse['classes'] };
  }
  const levels = levelsOf(column, samples);
  const all = listSome(levels.map(describe), 10);
  if (levels.length < 2) throw new InputError(`The response ${describe(name)} has only the value ${all}`);
  if (chosen === undefined && levels.length > 2)
    throw new InputError(
      `The response ${describe(name)} has ${levels.length} classes: ${all}. Code one against the rest with --case`,
    );
  const matches = (level: string) => level === chosen?.trim() || (chosen?.trim() && Number(level) === Number(chosen));
  const one = chosen === undefined ? levels[1] : (levels.find((level) => level === chosen) ?? levels.find(matches));
  if (one === undefined)
    throw new OptionError(`--case: ${describe(name)} has no class ${describe(chosen)}. It has ${all}`);

  const y = Array.from(indicator(column, samples, one));
  const zero = levels.length === 2 ? levels[1 - levels.indexOf(one)] : `not ${one}`;
  notes.push(describeCoding(name, [zero, one], y));
  return { y, response: indicatorName(name, one), classes: [zero, one] };
}

export function describeCoding(name: string, [zero, one]: [string, string], y: number[]): string {
  const ones = y.reduce((sum, value) => sum + value);
  return `${name} is coded 1 for ${one} (${ones} samples) and 0 for ${zero} (${y.length - ones})`;
}
