import { describe, InputError } from '../data/errors.ts';
import { numberWhere, oneOf, parseOptions, text, v } from '../data/options.ts';
import { FAMILIES, type Family } from '../engine/backend.ts';

export const MODEL_FORMAT = 'lassoscreen-model';
export const MODEL_VERSION = 1;

/** One linear model, as `model.json` holds it. Its variables are known by name. */
export interface SavedModel {
  format: typeof MODEL_FORMAT;
  version: typeof MODEL_VERSION;
  family: Family;
  response: string | null;
  /** For a binomial model, the labels of the classes 0 and 1, if they are known. */
  classes?: [string, string];
  /** How the table's columns became variables. Only `lassoscreen/io` reads it. */
  coding?: unknown;
  /** The penalty that chose it. */
  lambda: number;
  intercept: number;
  /** The variables with a nonzero coefficient. */
  variables: { name: string; coefficient: number }[];
}

export const classesOption = v.optional(v.strictTuple([text, text], 'two labels'));

const finite = numberWhere('a finite number', () => true);
const schema = v.strictObject({
  format: v.literal(MODEL_FORMAT),
  version: v.literal(MODEL_VERSION),
  family: oneOf(FAMILIES),
  response: v.nullable(text),
  classes: classesOption,
  coding: v.optional(v.unknown()),
  lambda: finite,
  intercept: finite,
  variables: v.array(v.strictObject({ name: text, coefficient: finite }), 'an array'),
});

/** Checks a model that was read from JSON. */
export function checkSavedModel(value: unknown): SavedModel {
  const { format, version } = (value ?? {}) as Record<string, unknown>;
  if (format !== MODEL_FORMAT) throw new InputError('This is not a lassoscreen model');
  if (version !== MODEL_VERSION) {
    throw new InputError(
      `The model has format version ${describe(version)}, but this lassoscreen reads version ${MODEL_VERSION}`,
    );
  }
  try {
    return parseOptions(schema, value);
  } catch (cause) {
    throw new InputError(`The model is damaged: ${(cause as Error).message}`, { cause });
  }
}
