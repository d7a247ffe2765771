import { describe, InputError } from '../data/errors.ts';
import { forEachRow } from './csv.ts';

/**
 * Reads rows of a variable's name and its group's label, with or without a header. Returns a label
 * for each of `names`. A variable that is not listed is a group by itself, under its own name.
 */
export function parseGroups(text: string, names: readonly string[], source = 'the groups'): string[] {
  const known = new Set(names);
  const labels = new Map<string, string>();
  let first = true;
  forEachRow(text, source, (cells, place) => {
    const [name, label] = cells.map((cell) => cell.trim());
    const isHeader = first && !known.has(name) && /^(|variable|name|gene|column|feature)s?$/i.test(name);
    first = false;
    if (isHeader) return;
    if (cells.length !== 2 || label === '')
      throw new InputError(`${place}: a row must hold a variable's name and its group`);
    if (!known.has(name))
      throw new InputError(`${place}: there is no variable ${describe(name)}; a header row must begin with "variable"`);
    if ((labels.get(name) ?? label) !== label)
      throw new InputError(`${place}: ${describe(name)} is in two groups, and groups cannot overlap`);
    labels.set(name, label);
  });
  const clash = [...labels.values()].find((label) => known.has(label) && !labels.has(label));
  if (clash) throw new InputError(`${source}: ${describe(clash)} names both a group and a variable that is not listed`);
  return names.map((name) => labels.get(name) ?? name);
}
