/** The caller's data or options are at fault. The message says what is wrong and where. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** An `InputError` about an option, not about the data. */
export class OptionError extends InputError {}

/** A value as it should appear in a message: short, with text in quotes. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === 'object' && value !== null) return 'length' in value ? 'an array' : 'an object';
  return String(value);
}

/** Joins names for a message, ending a long list with a count of the rest. */
export function listSome(names: readonly (string | number)[], most = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}
