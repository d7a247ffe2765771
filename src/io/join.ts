/** Matches the rows of a file about the samples with the samples of the main table. */
import { describe, InputError, listSome } from '../data/errors.ts';
import { type Frame, repeatsAmong } from './frame.ts';
import type { Identifiers } from './identifiers.ts';

export interface Side {
  frame: Frame;
  identifiers: Identifiers[];
}

export interface Join {
  /** The main table's IDs that were matched. */
  by: Identifiers;
  /** For each of its samples, the row in the other file, or -1. */
  rows: number[];
  warnings: string[];
}

function listIds(ids: string[]): string {
  return listSome(ids.map(describe), 10);
}

/** The IDs worth matching. Row numbers serve only where a file has nothing else. */
function candidates({ frame, identifiers }: Side): Identifiers[] {
  if (identifiers.length === 0)
    throw new InputError(`${frame.table.source} has no column of sample IDs to join the files by; name it with --id`);
  const named = identifiers.filter(({ positional }) => !positional);
  return named.length > 0 ? named : identifiers;
}

/** Samples that `other` lacks are an error, unless they `mayDrop`. */
export function joinSamples(main: Side, other: Side, mayDrop: boolean): Join {
  const [source, otherSource] = [main, other].map(({ frame }) => frame.table.source);
  const [isArray, otherIsArray] = [main, other].map(({ frame }) => !frame.table.rowNames);
  if (otherIsArray && !isArray) throw new InputError(`${otherSource} has no sample IDs to join it to ${source} by`);
  const pairs = candidates(main).flatMap((by) =>
    (isArray && other.identifiers.length > 0 ? other.identifiers : candidates(other)).map((to) => {
      const rowOf = new Map(to.ids.map((id, row) => [id, row]));
      rowOf.delete('');
      const rows = by.ids.map((id) => rowOf.get(id) ?? -1);
      return { by, to, rows, matches: rows.filter((row) => row >= 0).length };
    }),
  );
  const { by, to, rows, matches } = pairs.reduce((best, pair) => (pair.matches > best.matches ? pair : best));

  if (matches === 0) {
    const { table, transposed, written } = main.frame;
    const across = new Set(transposed ? written : table.columnNames);
    const fitsOtherAxis = !isArray && to.ids.filter((id) => across.has(id)).length > to.ids.length / 2;
    throw new InputError(
      `No sample ID of ${source} (${listSome(by.ids, 3)}) is in ${otherSource} (${listSome(to.ids, 3)})` +
        (fitsOtherAxis ? `. They match the other axis: try ${transposeAdvice(main.frame)}` : ''),
    );
  }
  for (const [name, { ids }] of [
    [source, by],
    [otherSource, to],
  ] as const) {
    const repeats = repeatsAmong(ids.filter((id) => id !== ''));
    if (repeats.length > 0) throw new InputError(`${name} repeats sample IDs: ${listIds(repeats)}`);
  }

  const matched = new Set(rows);
  const absent = by.ids.filter((_, i) => rows[i] < 0);
  const unused = to.ids.filter((_, row) => !matched.has(row));
  const problems = [
    ...(absent.length > 0
      ? [`${otherSource} lacks ${absent.length} of the samples in ${source}: ${listIds(absent)}`]
      : []),
    ...(unused.length > 0
      ? [`${source} lacks ${unused.length} of the samples in ${otherSource}: ${listIds(unused)}`]
      : []),
  ];
  if (problems.length > 0 && (by.positional || to.positional)) {
    const fitsOtherAxis = isArray && to.ids.length === main.frame.names.length;
    const advice = fitsOtherAxis
      ? `Their number fits the other axis: try ${transposeAdvice(main.frame)}`
      : 'Row numbers, as IDs, must all match';
    throw new InputError([...problems, advice].join('. '));
  }
  if (absent.length > 0 && !mayDrop)
    throw new InputError([...problems, 'To use the samples that are in both, set --missing drop-samples'].join('. '));
  if (!isArray && (by.positional || to.positional))
    problems.push(
      `${source} and ${otherSource} are joined by IDs that only number the rows; check that they mean the same samples`,
    );
  return { by, rows, warnings: problems };
}

export function transposeAdvice({ transposed }: Frame): string {
  return transposed ? '--no-transpose' : '--transpose';
}
