import { formatList } from '../io/csv.ts';
import type { Report } from './report.ts';

/** For a POSIX shell. */
function quote(word: string): string {
  return /^[\w./,:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** `expectedFalse` is `--expected-false`, and switched off it is `--no-expected-false`. */
export function flagOf(option: string, value?: unknown): string {
  return `--${value === false ? 'no-' : ''}${option.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The report, with the command that repeats it: its name, its files, these options as flags, and the seed it drew. */
export function withCommand(report: Report, name: string, files: readonly string[], options: object): Report {
  const flags = Object.entries({ ...options, ...(report.seed !== null && { seed: report.seed }) }).flatMap(
    ([option, value]: [string, unknown]) => {
      if (value === undefined || (Array.isArray(value) && value.length === 0)) return [];
      const text = Array.isArray(value) ? formatList(value) : String(value);
      return [flagOf(option, value), ...(typeof value === 'boolean' ? [] : [quote(text)])];
    },
  );
  // These would be taken for a flag, or for a subcommand of `study`.
  const paths = files.map((file) => quote(/^(-.|mirror$|zonal$)/.test(file) ? `./${file}` : file));
  return { ...report, command: ['lassoscreen', name, ...paths, ...flags].join(' ') };
}
