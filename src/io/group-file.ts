import { describe, InputError } from '../data/errors.ts';
import type { Dataset } from './dataset.ts';
import { findDelimiter, RecordReader, splitCells, tidy } from './formats/records.ts';
import { isComment, spanOf } from './header.ts';

/**
 * Each column's group, as `groups` takes them. Covariates are null. Any other variable has its label in
 * `labels`, or else is a group under its own name, which a factor's indicators share.
 */
export function groupsOf(data: Dataset, labels: ReadonlyMap<string, string> = new Map()): (string | null)[] {
  const groups: (string | null)[] = variablesOf(data).map((name) => labels.get(name) ?? name);
  for (const j of data.covariates) groups[j] = null;
  return groups;
}

/** For each column of `x`, the table's variable that it came from. */
export function variablesOf({ x, factors }: Dataset): string[] {
  const names = [...(x.names as string[])];
  for (const { name, columns } of factors) for (const j of columns) names[j] = name;
  return names;
}

/** Reads rows of a variable's name and its group's label, with or without a header. Returns what `groupsOf` does. */
export function parseGroups(text: string, data: Dataset, source = 'the groups'): (string | null)[] {
  const known = new Set(variablesOf(data));
  const labels = new Map<string, string>();
  const reader = new RecordReader(source);
  const records = reader.take(text.split(/\r\n?|\n/)).filter((record) => !isComment(record.text));
  reader.finish();
  const delimiter = findDelimiter(records.slice(0, 200));
  for (const [index, record] of records.entries()) {
    const place = `${source}, line ${record.line}`;
    const cells = splitCells({ ...record, text: tidy(record.text, delimiter) }, delimiter, source);
    const [name, label] = cells.map((cell) => cell.trim());
    const isHeader = index === 0 && !known.has(name) && /^(|variable|name|gene|column|feature)s?$/i.test(name);
    if (isHeader) continue;
    if (spanOf(cells) !== 2) throw new InputError(`${place}: a row must hold a variable's name and its group`);
    if (!known.has(name))
      throw new InputError(`${place}: there is no variable ${describe(name)}; a header row must begin with "variable"`);
    if ((labels.get(name) ?? label) !== label)
      throw new InputError(`${place}: ${describe(name)} is in two groups, and groups cannot overlap`);
    labels.set(name, label);
  }
  const clash = [...labels.values()].find((label) => known.has(label) && !labels.has(label));
  if (clash) throw new InputError(`${source}: ${describe(clash)} names both a group and a variable that is not listed`);
  return groupsOf(data, labels);
}
