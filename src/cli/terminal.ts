import type { Progress } from '../engine/session.ts';
import type { Rows } from '../io/index.ts';

/** Names come from users' files, and must not reach a terminal as control codes. */
export function printable(text: string): string {
  return text.replaceAll(/\p{Cc}/gu, '�');
}

/** Aligns columns: text to the left, numbers to the right. */
export function formatTable(rows: Rows, formatNumber: (value: number) => string = String): string {
  const texts = rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' ? formatNumber(cell) : printable(cell ?? ''))),
  );
  const widths = texts[0].map((_, j) => texts.reduce((widest, row) => Math.max(widest, row[j].length), 0));
  const pad = (text: string, j: number) =>
    typeof rows.at(-1)?.[j] === 'number' ? text.padStart(widths[j]) : text.padEnd(widths[j]);
  return texts.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

export function fourDigits(value: number): string {
  return Number.isInteger(value) ? String(value) : value.toPrecision(4);
}

const MOST_ROWS = 60;
const MOST_CHARACTERS = 60;

/** A table of variables, kept short: no empty columns, no long cells, and a limit on rows. */
export function formatFindings([header, ...rows]: Rows): string {
  const shorten = (cell: Rows[0][0]) =>
    typeof cell === 'string' && cell.length > MOST_CHARACTERS ? `${cell.slice(0, MOST_CHARACTERS)}…` : cell;
  const used = header.map((_, j) => rows.some((row) => row[j] !== ''));
  const shown = [header, ...rows.slice(0, MOST_ROWS)].map((row) => row.filter((_, j) => used[j]).map(shorten));
  const rest = rows.length > MOST_ROWS ? `\n… and ${rows.length - MOST_ROWS} more, which --out and --json give` : '';
  return formatTable(shown, fourDigits) + rest;
}

/** Prints a result, as JSON or as text, and its warnings on standard error. */
export function report<Result extends { warnings: string[] }>(
  result: Result,
  json: boolean | undefined,
  text: () => string,
): void {
  console.log(json ? JSON.stringify(result) : text());
  for (const warning of result.warnings) console.error(`warning: ${printable(warning)}`);
}

/** Runs `work` with a progress bar on standard error, if that is a terminal. */
export async function withProgress<Result>(work: (onProgress?: (progress: Progress) => void) => Promise<Result>) {
  if (!process.stderr.isTTY) return work();
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = '{bar} {percentage}%  {value} of {total} fits  {eta_formatted} left';
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, etaBuffer: 200 }, Presets.shades_classic);
  try {
    return await work(({ done, total }) => (bar.isActive ? bar.update(done) : bar.start(total, done)));
  } finally {
    bar.stop();
  }
}
