import { formatTable } from './text-table.ts';
import type { Timing } from './timing.ts';

export const COLUMNS = ['peer', 'oneCore', 'allCores', 'gpu', 'auto', 'command', 'browser'] as const;

export type Row = { job: string; data: string } & { [Column in (typeof COLUMNS)[number]]?: Timing | null };

const numbersIn = (value: unknown): number[] =>
  typeof value === 'number' ? [value] : typeof value === 'object' ? Object.values(value ?? {}).flatMap(numbersIn) : [];

/** The largest difference between the GPU's result and the CPU's, relative to the largest value. */
export function disagreement({ gpu, allCores }: Row): number | undefined {
  if (!gpu || !allCores) return undefined;
  const [ours, reference] = [gpu, allCores].map(({ digest }) => numbersIn(digest));
  const largest = (values: number[]) =>
    values.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return largest(reference.map((value, k) => value - (ours[k] ?? 0))) / largest(reference);
}

function time(timing?: Timing | null): string {
  if (!timing) return '';
  const digits = (value: number) => Number(value.toPrecision(value < 100 ? 2 : 3));
  return timing.seconds < 1 ? `${digits(1000 * timing.seconds)} ms` : `${digits(timing.seconds)} s`;
}

/** Columns that no row fills are left out. */
export function formatRows(rows: Row[]): string {
  const small = (value?: number) => (value ? value.toExponential(0) : '');
  const cells = rows.map((row) => ({
    job: row.job,
    data: row.data,
    peer: time(row.peer),
    '1 core': time(row.oneCore),
    'speed-up': row.peer && row.oneCore ? `${(row.peer.seconds / row.oneCore.seconds).toFixed(1)}×` : '',
    'all cores': time(row.allCores),
    GPU: time(row.gpu),
    auto: time(row.auto),
    command: time(row.command),
    browser: time(row.browser),
    "peer's kkt": small(row.peer?.kkt),
    kkt: small(row.oneCore?.kkt),
    "GPU's kkt": small(row.gpu?.kkt),
    'GPU − CPU': small(disagreement(row)),
    'peak MB': (row.oneCore ?? row.gpu)?.megabytes?.toFixed(0) ?? '',
  }));
  const keys = (Object.keys(cells[0] ?? {}) as (keyof (typeof cells)[0])[]).filter((key) =>
    cells.some((row) => row[key]),
  );
  return formatTable([keys, ...cells.map((row) => keys.map((key) => row[key]))]);
}
