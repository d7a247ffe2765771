/** From tables to what the procedures take. */
import { platform } from '#platform';
import { Design } from '../data/design.ts';
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import { MatrixDraft } from '../data/matrix.ts';
import { parseOptions, text, v } from '../data/options.ts';
import {
  type CodedResponse,
  codeResponse,
  indicator,
  indicatorName,
  isCategorical,
  levelsOf,
  numbersAt,
  requireNumbers,
} from './coding.ts';
import { type Column, repeatsAmong, textAt } from './frame.ts';
import { resemblesIds } from './identifiers.ts';
import { fillGaps, Gaps, type MissingPolicy, meanOfPresent } from './missing.ts';
import { type LayoutOptions, layoutOptions, nameList, Sources } from './sources.ts';
import { range, type Table } from './table.ts';

export interface DatasetOptions extends LayoutOptions {
  /** The variable to explain. */
  response?: string;
  /** The class of the response to code as 1, against all others. Default for two classes of text: the later by name. */
  case?: string;
  /** Variables to be sure of having in `x`, from either table. A text column's name stands for its indicators. */
  covariates?: readonly string[];
  /** The variable that holds the samples' weights. */
  weights?: string;
  /** Variables whose values are categories even where they are numbers. */
  categorical?: readonly string[];
  /** The name of the data set. */
  name?: string;
}

/** A column of categories. It has an indicator, such as `sex=male`, for each level but the first. */
export interface Factor {
  name: string;
  levels: string[];
  /** Its indicators in `x`. */
  columns: number[];
}

export interface Dataset extends Nullable<CodedResponse> {
  x: Design;
  weights: number[] | null;
  /** The IDs of the rows of `x`, or their numbers in the table, from 1. */
  sampleNames: string[];
  /** The covariates' columns in `x`. */
  covariates: number[];
  factors: Factor[];
  /** How the tables were understood. */
  notes: string[];
  /** What was dropped or imputed, and what may be a mistake. */
  warnings: string[];
}

type Nullable<Fields> = { [Key in keyof Fields]: Fields[Key] | null };

export type SupervisedDataset = Dataset & CodedResponse;

const schema = v.strictObject({
  ...layoutOptions,
  response: v.optional(text),
  case: v.optional(text),
  covariates: nameList,
  weights: v.optional(text),
  categorical: nameList,
  name: v.optional(text),
});
type Parsed = v.InferOutput<typeof schema>;

/** A variable of the main table that has only numbers, by its index, or any other with its cells. */
type Predictor = number | { column: Column; categorical: boolean };

/** More levels than this, and than half the samples, are labels or remarks. */
const MOST_PLAIN_LEVELS = 10;
const BYTES_PER_VALUE = 10;

export function toDataset(table: Table, options: DatasetOptions & { response: string }): Promise<SupervisedDataset>;
export function toDataset(table: Table, options?: DatasetOptions): Promise<Dataset>;
export async function toDataset(table: Table, given: DatasetOptions = {}): Promise<Dataset> {
  const options = parseOptions(schema, given);
  const { response, weights, covariates, categorical, missing } = options;
  const roles = [response ?? [], weights ?? []].flat();
  const sources = await Sources.open(table, options, new Set([...roles, ...covariates, ...categorical]));
  checkNames(sources, options);

  const roleColumns = await sources.columns(roles);
  const roleGaps = new Gaps(sources, sources.samples).searchColumns(roleColumns);
  if (missing === 'error') roleGaps.refuse('To leave out such samples, set --missing drop-samples');
  const known = roleGaps.completeSamples();
  const { samples, predictors, gaps } = await settleGaps(
    sources,
    known,
    await findPredictors(sources, known, options),
    missing,
  );
  if (samples.length < 2)
    throw new InputError(`At least 2 samples are needed, but ${table.source} gives ${samples.length}`);

  const coded =
    response === undefined
      ? { y: null, response: null, classes: null }
      : codeResponse(roleColumns[0], samples, options.case, sources.notes);
  const weightColumn = weights === undefined ? undefined : roleColumns.at(-1);
  if (weightColumn) requireNumbers(weightColumn, samples);
  const { x, factors } = await buildDesign(sources, samples, predictors, gaps, options.name);
  return {
    x,
    ...coded,
    weights: weightColumn ? Array.from(numbersAt(weightColumn, samples)) : null,
    sampleNames: samples.map((i) => sources.nameOf(i)),
    covariates: covariates.flatMap((name) => locateCovariate(x, factors, name)),
    factors,
    notes: sources.notes,
    warnings: sources.warnings,
  };
}

function checkNames(sources: Sources, options: Parsed): void {
  const { main } = sources;
  if (main.table.columnNames.length < 2 && main.table.rowNames)
    throw new InputError(`${main.table.source} has one column; cells must be separated by commas, semicolons or tabs`);
  if (options.case !== undefined && options.response === undefined) throw new OptionError('--case needs --response');
  const roles = new Map<string, string>();
  for (const option of ['response', 'weights', 'covariates', 'ignore', 'categorical'] as const) {
    for (const name of [options[option] ?? []].flat()) {
      const isSample = option === 'ignore' && main.transposed && sources.fitsOtherAxis(name);
      if (!isSample && !sources.has(name)) throw sources.unknown(name, `--${option}`);
      if (option === 'response' || option === 'weights') main.find(name);
      if (option !== 'categorical' && (roles.get(name) ?? option) !== option)
        throw new OptionError(`${describe(name)} is named by both --${roles.get(name)} and --${option}`);
      roles.set(name, option);
    }
  }
}

async function findPredictors(sources: Sources, samples: number[], options: Parsed): Promise<Predictor[]> {
  const { main, idVariables, warnings } = sources;
  const { response, weights, ignore, covariates, categorical } = options;
  const joined = [...new Set(covariates)].filter((name) => sources.isInOther(name));
  const [left, ids, forced] = [
    new Set([response, weights, ...ignore, ...joined]),
    new Set(idVariables),
    new Set(categorical),
  ];
  const variables = range(main.names.length).filter((j) => !left.has(main.names[j]) && !ids.has(j));
  const special = variables.filter((j) => main.words.has(j) || main.written[j] === '' || forced.has(main.names[j]));

  const labels: string[] = [];
  function examine(column: Column, unnamed = false): Predictor[] {
    if (unnamed && samples.every((i) => textAt(column, i) === '')) return [];
    if (forced.has(column.name)) return [{ column, categorical: true }];
    const categorical = isCategorical(column, samples, 'name it in --categorical');
    const levels =
      categorical && !covariates.includes(column.name) ? new Set(samples.map((i) => column.words[i])).size : 0;
    if (levels <= Math.max(MOST_PLAIN_LEVELS, samples.length / 2)) return [{ column, categorical }];
    labels.push(column.name);
    return [];
  }
  const examined = new Map(
    (await main.columns(special)).map((column, k) => [special[k], examine(column, main.written[special[k]] === '')]),
  );
  const predictors = [
    ...variables.flatMap((j): Predictor[] | number => examined.get(j) ?? j),
    ...(await sources.columns(joined)).flatMap((column) => examine(column)),
  ];
  if (labels.length > 0) warnings.push(`Left out, as text that differs in most samples: ${listSome(labels)}`);
  const repeats = repeatsAmong(main.written).filter((name) => name !== '');
  if (repeats.length > 0) sources.notes.push(`Repeated names get the suffixes .1, .2 and so on: ${listSome(repeats)}`);
  return predictors;
}

/** Applies the policy. `gaps` names the variables that are left to impute. */
async function settleGaps(sources: Sources, samples: number[], predictors: Predictor[], policy: MissingPolicy) {
  const found = new Gaps(sources, samples);
  await found.searchTable(predictors.filter((each) => typeof each === 'number'));
  found.searchColumns(predictors.flatMap((each) => (typeof each === 'number' ? [] : each.column)));
  const settled = { samples, predictors, gaps: new Set<string>() };
  if (found.count === 0) return settled;
  if (policy === 'error') found.refuse('Set --missing to drop-samples, drop-variables or impute, or use --ignore');
  if (policy === 'drop-samples') return { ...settled, samples: found.completeSamples() };
  const { variables } = found;
  const which = `${variables.size} of ${predictors.length} variables: ${listSome([...variables])}`;
  if (policy === 'impute') {
    sources.warnings.push(`Imputed ${found.count} missing values by the mean, in ${which}`);
    return { ...settled, gaps: variables };
  }
  sources.warnings.push(`Dropped, for missing values, ${which}`);
  const nameOf = (each: Predictor) => (typeof each === 'number' ? sources.main.names[each] : each.column.name);
  return { ...settled, predictors: predictors.filter((each) => !variables.has(nameOf(each))) };
}

async function buildDesign(
  sources: Sources,
  samples: number[],
  predictors: Predictor[],
  gaps: Set<string>,
  name?: string,
) {
  const { main, notes, warnings } = sources;
  const names: string[] = [];
  const factors: Factor[] = [];
  const plain = { variables: [] as number[], columns: [] as number[] };
  const computed = new Map<number, () => Float64Array>();
  const incomplete: number[] = [];
  function addColumn(label: string, variable: string): number {
    if (gaps.has(variable)) incomplete.push(names.length);
    return names.push(label) - 1;
  }
  for (const each of predictors) {
    if (typeof each === 'number') {
      plain.variables.push(each);
      plain.columns.push(addColumn(main.names[each], main.names[each]));
    } else if (each.categorical) {
      const { column } = each;
      const levels = levelsOf(column, samples);
      const columns = levels.slice(1).map((level) => addColumn(indicatorName(column.name, level), column.name));
      for (const [k, j] of columns.entries()) computed.set(j, () => indicator(column, samples, levels[k + 1]));
      factors.push({ name: column.name, levels, columns });
    } else computed.set(addColumn(each.column.name, each.column.name), () => numbersAt(each.column, samples));
  }
  if (names.length === 0) throw new InputError(`${main.table.source} has no columns left for variables`);
  if (factors.length > 0) {
    const clashes = repeatsAmong(names);
    if (clashes.length > 0) throw new InputError(`An indicator and a column have the same name: ${listSome(clashes)}`);
    const described = factors.map(({ name, levels: [first, ...others] }) =>
      others.length > 0 ? `${name} (${listSome(others)} against ${first})` : `${name} (always ${first})`,
    );
    notes.push(`Coded as indicators: ${listSome(described)}`);
  }

  checkMemory(samples.length, names.length);
  const draft = new MatrixDraft(samples.length, names.length);
  await main.copy(
    samples,
    plain.variables,
    plain.columns.map((j) => draft.column(j)),
  );
  for (const [j, compute] of computed) draft.column(j).set(compute());
  for (const j of incomplete) fillGaps(draft.column(j), meanOfPresent(draft.column(j)));
  if (!main.transposed && main.table.rowNames && sources.idVariables.length === 0) {
    const hasFractions = !draft.column(names.length - 1).every(Number.isInteger);
    const suspects = names.filter((_, j) => resemblesIds(draft.column(j), j === 0 && hasFractions));
    if (suspects.length > 0)
      warnings.push(`Used as a variable, but like sample IDs: ${listSome(suspects)}. If so, name it with --id`);
  }
  return { x: new Design(draft, { names, name }), factors };
}

/** The system would grant the memory, and end the process once it is used. */
function checkMemory(n: number, p: number): void {
  const [needed, present] = [BYTES_PER_VALUE * n * p, platform.memoryBytes()];
  const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(1)} GB`;
  if (needed > present)
    throw new InputError(`${n} × ${p} values need ${gigabytes(needed)} of memory, but there are ${gigabytes(present)}`);
}

function locateCovariate({ names }: Design, factors: Factor[], name: string): number[] {
  const columns = factors.find((factor) => factor.name === name)?.columns ?? [(names as string[]).indexOf(name)];
  if (columns[0] < 0) throw new InputError(`The covariate ${describe(name)} has missing values, and would be dropped`);
  return columns;
}
