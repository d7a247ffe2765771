import { describe, OptionError } from '../data/errors.ts';
import { type Label, label, list, nonNegative, v } from '../data/options.ts';
import type { Groups } from '../engine/backend.ts';

export interface GroupOptions {
  /** Each variable's group: any labels, in any order. Variables labelled `null` are not penalised. */
  groups: ArrayLike<Label | null>;
  /**
   * Multipliers of the penalty, by label. Zero leaves a group unpenalised. Default: the square root of a
   * group's rank.
   */
  groupWeights?: Readonly<Record<Label, number>>;
}

export const groupOptions = {
  groups: list(v.nullable(label)),
  groupWeights: v.optional(v.record(v.string(), nonNegative, 'an object of numbers, by label')),
};

export const optionalGroups = { ...groupOptions, groups: v.optional(groupOptions.groups) };

/** Groups as the engine takes them, with what is needed to name them again. */
export interface Grouping {
  groups: Groups;
  /** In order of first appearance. */
  labels: (Label | null)[];
  /** For each variable, its index in `labels`. */
  groupOf: Uint32Array;
}

export function readGroups({ groups, groupWeights }: Partial<GroupOptions>, p: number): Grouping | undefined {
  if (!groups && groupWeights) throw new OptionError('groupWeights needs groups');
  if (!groups) return undefined;
  if (groups.length !== p)
    throw new OptionError(`groups has ${groups.length} labels, but needs ${p}, one for each variable`);

  // Labels are compared as text, as the keys of `groupWeights` are.
  const byKey = new Map<string | null, { index: number; label: Label | null; members: number[] }>();
  const groupOf = Uint32Array.from(groups, (label, j) => {
    const key = label === null ? null : String(label);
    const group = byKey.get(key) ?? { index: byKey.size, label, members: [] };
    byKey.set(key, group);
    group.members.push(j);
    return group.index;
  });
  const given = new Map(Object.entries(groupWeights ?? {}));
  const unknown = [...given.keys()].find((key) => !byKey.has(key));
  if (unknown !== undefined)
    throw new OptionError(`groupWeights names ${describe(unknown)}, which is not among the groups`);
  const weights = Float64Array.from(byKey.keys(), (key) => (key === null ? 0 : (given.get(key) ?? Number.NaN)));
  if (weights.every((weight) => weight === 0)) throw new OptionError('groups must have at least one penalised group');

  const all = [...byKey.values()];
  const starts = new Uint32Array(all.length + 1);
  for (const { index, members } of all) starts[index + 1] = starts[index] + members.length;
  const positions = Uint32Array.from(all.flatMap(({ members }) => members));
  return { groups: { positions, starts, weights }, labels: all.map(({ label }) => label), groupOf };
}

/** The labels of the groups that have a member among `variables`, in order of first appearance. */
export function groupsAmong({ labels, groupOf }: Grouping, variables: number[]): Label[] {
  const met = [...new Set(variables.map((j) => groupOf[j]))].sort((a, b) => a - b);
  return met.map((group) => labels[group]).filter((each) => each !== null);
}
