import * as v from 'valibot';
import { describe, OptionError } from './errors.ts';
import { isList } from './input.ts';

export { v };

// Each schema's message completes the sentence "<option> must be …".

export const text = v.string('text');
export const flag = v.boolean('true or false');

export function numberWhere(wanted: string, accepts: (value: number) => boolean) {
  return v.custom<number>((value) => Number.isFinite(value) && accepts(value as number), wanted);
}

export const positive = numberWhere('a positive number', (value) => value > 0);
export const nonNegative = numberWhere('a number of 0 or more', (value) => value >= 0);

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER) {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return numberWhere(`a whole number ${range}`, (value) => Number.isInteger(value) && value >= least && value <= most);
}

/** What names a group or a fold. */
export type Label = string | number;

export const label = v.custom<Label>(
  (value) => typeof value === 'string' || Number.isFinite(value),
  'text or a number',
);

export function oneOf<const Choices extends readonly string[]>(choices: Choices) {
  return v.picklist(choices, `one of ${choices.join(', ')}`);
}

/** A plain or typed array with at least one item. */
export function list<Item extends v.GenericSchema>(item: Item) {
  return v.pipe(
    v.custom<ArrayLike<unknown>>((value) => isList(value) && value.length > 0, 'an array with at least one entry'),
    v.transform((items) => Array.from(items)),
    v.array(item),
  );
}

/** Checks options against a schema and fills in defaults. The error names the option and the value received. */
export function parseOptions<Schema extends v.GenericSchema>(schema: Schema, options: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, options, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const steps = (issue.path ?? []).map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${key}`));
  const name = steps.join('').slice(1) || 'options';
  if (issue.expected === 'never') throw new OptionError(`Unknown option ${name}`);
  if (issue.type !== 'strict_object') {
    throw new OptionError(`${name} must be ${issue.message}, but is ${describe(issue.input)}`);
  }
  throw new OptionError(issue.input === undefined ? `${name} is required` : `${name} must be an object`);
}
