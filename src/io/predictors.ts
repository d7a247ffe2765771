/** Gives new samples the columns that a model was fitted on. */
import { matrixOf } from '../data/design.ts';
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import type { FlatMatrix } from '../data/input.ts';
import { numberWhere, parseOptions, text, v } from '../data/options.ts';
import { indicator, indicatorName, numbersAt, requireNumbers } from './coding.ts';
import type { Dataset } from './dataset.ts';
import { type Column, textAt } from './frame.ts';
import { transposeAdvice } from './join.ts';
import { fillGaps, Gaps } from './missing.ts';
import { type LayoutOptions, layoutOptions, Sources } from './sources.ts';
import type { Table } from './table.ts';

/** How some columns of a design came from a table. It is plain data, to be saved with a model. */
export interface Coding {
  /** The columns of categories, each with all the levels that it had. */
  factors: { name: string; levels: string[] }[];
  /** Each column of the design, with the mean that stands in for a missing value. */
  variables: { name: string; mean: number }[];
}

const codingSchema = v.strictObject({
  factors: v.array(v.strictObject({ name: text, levels: v.array(text, 'an array') }), 'an array'),
  variables: v.array(v.strictObject({ name: text, mean: numberWhere('a finite number', () => true) }), 'an array'),
});

export function checkCoding(coding: unknown): Coding {
  return parseOptions(v.strictObject({ coding: codingSchema }), { coding }).coding;
}

/** The coding of these columns of a data set's `x`. */
export function codingOf({ x, factors }: Dataset, columns: readonly number[]): Coding {
  const wanted = new Set(columns);
  return {
    factors: factors
      .filter((each) => each.columns.some((j) => wanted.has(j)))
      .map(({ name, levels }) => ({ name, levels })),
    variables: columns.map((j) => ({ name: (x.names as string[])[j], mean: matrixOf(x).means[j] })),
  };
}

export interface Predictors extends Pick<Dataset, 'sampleNames' | 'notes' | 'warnings'> {
  x: FlatMatrix;
  names: string[];
}

/** Reads only the variables in `names`. Without a `coding` they must all be numbers, and none can be imputed. */
export async function toPredictors(
  table: Table,
  names: readonly string[],
  given: LayoutOptions & { coding?: Coding } = {},
): Promise<Predictors> {
  const { coding, ...options } = parseOptions(
    v.strictObject({ ...layoutOptions, coding: v.optional(codingSchema) }),
    given,
  );
  const { missing } = options;
  if (missing === 'drop-variables')
    throw new OptionError('A model needs all its variables, so --missing cannot be drop-variables');
  const indicators = new Map(
    coding?.factors.flatMap((factor) =>
      factor.levels.slice(1).map((level) => [indicatorName(factor.name, level), { ...factor, level }]),
    ),
  );
  const needed = [...new Set(names.map((name) => indicators.get(name)?.name ?? name))];
  const sources = await Sources.open(table, options, new Set(needed));
  const absent = needed.filter((name) => !sources.has(name));
  if (absent.length > 0) {
    const advice = sources.fitsOtherAxis(absent[0])
      ? `. The other axis has them: try ${transposeAdvice(sources.main)}`
      : '';
    throw new InputError(`The model needs variables that the data lacks: ${listSome(absent)}${advice}`);
  }

  const columns = new Map((await sources.columns(needed)).map((column) => [column.name, column]));
  let { samples } = sources;
  for (const column of columns.values()) {
    const factor = coding?.factors.find(({ name }) => name === column.name);
    if (factor) requireLevels(column, samples, factor.levels);
    else requireNumbers(column, samples);
  }
  const gaps = new Gaps(sources, samples).searchColumns([...columns.values()]);
  const means = new Map(coding?.variables.map(({ name, mean }) => [name, mean]));
  const canImpute = names.every((name) => means.has(name));
  if (missing === 'drop-samples') samples = gaps.completeSamples();
  else if (missing === 'error' || !canImpute)
    gaps.refuse(`Set --missing to drop-samples${canImpute ? ' or impute' : ''}`);
  else if (gaps.count > 0)
    sources.warnings.push(`Imputed ${gaps.count} missing values by the means that the model was fitted on`);

  const data = new Float64Array(samples.length * names.length);
  for (const [k, name] of names.entries()) {
    const origin = indicators.get(name);
    const column = columns.get(origin?.name ?? name) as Column;
    const values = origin ? indicator(column, samples, origin.level) : numbersAt(column, samples);
    fillGaps(values, means.get(name) as number);
    data.set(values, k * samples.length);
  }
  return {
    x: { data, shape: [samples.length, names.length], order: 'column-major' },
    names: [...names],
    sampleNames: samples.map((i) => sources.nameOf(i)),
    notes: sources.notes,
    warnings: sources.warnings,
  };
}

function requireLevels(column: Column, samples: number[], levels: string[]): void {
  const known = new Set(['', ...levels]);
  const unseen = samples.find((i) => !known.has(textAt(column, i)));
  if (unseen === undefined) return;
  const level = describe(textAt(column, unseen));
  throw new InputError(
    `${column.place(unseen)} has ${level}, but the model knows only ${listSome(levels.map(describe), 10)}`,
  );
}
