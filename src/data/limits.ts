import { InputError } from './errors.ts';

/** The most that is accepted of each thing. `docs/input-files.md` states these. */
export const LIMITS = {
  /** In a design, at 10 bytes each. */
  values: 2e9,
  /** In a table that is held in memory, at 8 bytes each. */
  cells: 5e8,
  rows: 1e7,
  columns: 1e7,
  'bytes of text': 4e9,
  'bytes in a line': 2e8,
  'bytes on a pipe': 2e9,
  'cells in a workbook': 5e7,
  'bytes of unpacked workbook': 5e8,
};

export function checkLimit(kind: keyof typeof LIMITS, amount: number, subject: string): void {
  if (amount > LIMITS[kind])
    throw new InputError(`${subject} is past the limit of ${LIMITS[kind].toLocaleString('en')} ${kind}`);
}
