import { version } from '../../package.json';
import { type Design, matrixOf } from '../data/design.ts';
import { twinsOf } from '../data/matrix.ts';
import type { CommonResult } from '../index.ts';
import { nameOf } from '../inference/findings.ts';
import type { Dataset } from '../io/index.ts';
import type { Figure } from '../plots/figure.ts';
import type { ReportTable } from './table.ts';

/** A result as people read it. It is plain data, from which the terminal's text, the files and the app's views come. */
export interface Report {
  title: string;
  /** What was analysed, and how its files were understood. */
  facts: string[];
  /** The finding, in plain sentences. */
  conclusion: string[];
  tables: ReportTable[];
  figures: Figure[];
  /** Further files by name, such as `model.json`. */
  attachments: Record<string, string>;
  warnings: string[];
  backend: CommonResult['backend'];
  /** Null if nothing was random. */
  seed: number | null;
  version: string;
  /** The command that repeats it, once `withCommand` has added that. */
  command: string | null;
  /** The library's result, with the facts about the data. It is what `--json` prints. */
  result: object;
}

export type Outcome = CommonResult & { seed?: number | null };
export type Contents = Pick<Report, 'title' | 'conclusion'> &
  Partial<Pick<Report, 'facts' | 'tables' | 'figures' | 'attachments'>>;

function isEmpty(figure: Figure): boolean {
  if (figure.kind === 'lines')
    return figure.panels.every(({ series }) => series.every(({ points }) => points.length === 0));
  return figure.kind === 'dots' && figure.dots.length === 0;
}

/** Empty tables and figures are left out of what readers see. */
export function createReport(result: Outcome, { tables = [], figures = [], ...contents }: Contents): Report {
  const { warnings, backend, seed = null } = result;
  return {
    facts: [],
    attachments: {},
    ...contents,
    tables: tables.map((table) => (table.rows.length > 0 ? table : { ...table, detail: true })),
    figures: figures.filter((figure) => !isEmpty(figure)),
    warnings,
    backend,
    seed,
    version,
    command: null,
    result,
  };
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

export function sizeOf({ n, p }: Design): string {
  return `${count(n, 'sample')}, ${count(p, 'variable')}`;
}

/** A report on one data set, whose facts and warnings come before the result's own. */
export function dataReport<Result extends Outcome>(data: Dataset, result: Result, contents: Contents): Report {
  const { x, response, classes, notes } = data;
  const whole = {
    n: x.n,
    p: x.p,
    response,
    classes,
    notes,
    ...result,
    warnings: [...data.warnings, ...result.warnings],
  };
  const facts = [sizeOf(x) + (response === null ? '' : `, response ${response}`), ...notes];
  return createReport(whole, { ...contents, facts });
}

/** Where and how a report was computed, in one line. */
export function provenance({ backend, seed, version }: Report): string {
  return `Computed on the ${backend.toUpperCase()} by lassoscreen ${version}${seed === null ? '' : `, with seed ${seed}`}.`;
}

export function namesOf(design: Design, columns: readonly number[]): string[] {
  return columns.map((column) => nameOf(design, column));
}

/** The names of the other columns that are identical to this one. */
export function twinNames(design: Design, column: number): string {
  return namesOf(design, twinsOf(matrixOf(design), column)).join(', ');
}
