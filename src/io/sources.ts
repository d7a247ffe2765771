import { distance } from 'fastest-levenshtein';
import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import { flag, oneOf, text, v } from '../data/options.ts';
import { type Column, Frame, repeatsAmong } from './frame.ts';
import { findIdentifiers } from './identifiers.ts';
import { joinSamples, transposeAdvice } from './join.ts';
import { MISSING_POLICIES, type MissingPolicy } from './missing.ts';
import { range, type Table } from './table.ts';

export interface LayoutOptions {
  /** Whether variables are in rows and samples in columns. Default: true for GEO and GCT files only. */
  transpose?: boolean;
  /** A table with a row for each sample, joined by ID. Only the columns that are named elsewhere are used. */
  samples?: Table;
  /** The column of sample IDs, in either table, or false if the main one has none. Default: it is found. */
  id?: string | false;
  /** What to do about missing values. Default: `error`. */
  missing?: MissingPolicy;
  /** Variables to leave out. */
  ignore?: readonly string[];
}

export const nameList = v.optional(v.array(text, 'an array of names'), []);
const tableOption = v.custom<Table>((value) => typeof (value as Table)?.bands === 'function', 'a table from readTable');

export const layoutOptions = {
  transpose: v.optional(flag),
  samples: v.optional(tableOption),
  id: v.optional(v.union([text, v.literal(false)], 'a name, or false')),
  missing: v.optional(oneOf(MISSING_POLICIES), 'error'),
  ignore: nameList,
};

/** The main table and the one about its samples, as one set of samples with variables to look up by name. */
export class Sources {
  readonly notes: string[] = [];
  readonly warnings: string[] = [];
  /** The main table's columns that name the samples. */
  idVariables: number[] = [];
  sampleNames: string[] | null = null;
  private other: { frame: Frame; rows: number[] } | null = null;

  private constructor(readonly main: Frame) {}

  /** `used` are the names of variables that are asked for, and so are not IDs. */
  static async open(table: Table, options: LayoutOptions, used: ReadonlySet<string>): Promise<Sources> {
    if (!v.is(tableOption, table))
      throw new InputError(`The table must come from readTable, but is ${describe(table)}`);
    const { transpose = table.transposed, id, missing, ignore } = options;
    const frame = await Frame.open(table, transpose, ignore);
    const sources = new Sources(frame);
    const { notes, warnings } = sources;
    const identifiers = await findIdentifiers(frame, used, id);
    let [naming] = identifiers;

    const samples = options.samples ?? (transpose ? table.annotations : null);
    notes.push(...table.notes, ...(samples?.notes ?? []));
    if (samples) {
      const other = await Frame.open(samples, false);
      // Its first column may have any header.
      const key = id && other.names.includes(id) ? id : undefined;
      let theirs = await findIdentifiers(other, used, key);
      if (theirs.length === 0 && !used.has(other.names[0])) theirs = await findIdentifiers(other, used, other.names[0]);
      const chosen = (all: typeof theirs, { names }: Frame) => (id && names.includes(id) ? all.slice(0, 1) : all);
      const join = joinSamples(
        { frame, identifiers: chosen(identifiers, frame) },
        { frame: other, identifiers: chosen(theirs, other) },
        missing === 'drop-samples',
      );
      naming = join.by;
      warnings.push(...join.warnings);
      sources.other = { frame: other, rows: join.rows };
    }
    if (id && !sources.has(id)) throw sources.unknown(id, '--id');

    sources.idVariables = identifiers.map(({ variable }) => variable).filter((variable) => variable >= 0);
    sources.sampleNames = naming?.ids ?? null;
    const idNames = sources.idVariables.map((j) => (frame.written[j] ? describe(frame.written[j]) : `number ${j + 1}`));
    if (idNames.length > 0)
      notes.push(`${table.source}: taken for sample IDs, not variables: column ${listSome(idNames)}`);
    if (frame.labelColumns.length > 0)
      notes.push(
        `${table.source}: taken for descriptions, not samples: column ${listSome(frame.labelColumns.map(describe))}`,
      );
    const repeats = repeatsAmong(sources.sampleNames ?? []);
    if (repeats.length > 0) warnings.push(`${table.source} repeats sample IDs: ${listSome(repeats.map(describe))}`);
    return sources;
  }

  /** The main table's samples, less those that the other table lacks. */
  get samples(): number[] {
    return range(this.main.n).filter((i) => !this.other || this.other.rows[i] >= 0);
  }

  nameOf(sample: number): string {
    return this.sampleNames?.[sample] ?? String(sample + 1);
  }

  has(name: string): boolean {
    return this.main.names.includes(name) || this.isInOther(name);
  }

  isInOther(name: string): boolean {
    return this.other?.frame.names.includes(name) ?? false;
  }

  /** Variables that are known to exist. A name that both tables have is taken from the one about the samples. */
  async columns(names: readonly string[]): Promise<Column[]> {
    const { main, other } = this;
    const own = names.filter((name) => !this.isInOther(name));
    const columns = await main.columns(own.map((name) => main.names.indexOf(name)));
    if (other) {
      const { frame, rows } = other;
      const variables = names.filter((name) => this.isInOther(name)).map((name) => frame.find(name));
      for (const { name, numbers, words, place } of await frame.columns(variables)) {
        columns.push({
          name,
          numbers: Float64Array.from(rows, (row) => numbers[row] ?? Number.NaN),
          words: rows.map((row) => words[row]),
          place: (sample) => place(rows[sample]),
        });
      }
    }
    const byName = new Map(columns.map((column) => [column.name, column]));
    return names.map((name) => byName.get(name) as Column);
  }

  /** The error for a name that no table has, with the likeliest ways forward. */
  unknown(name: string, option: string): OptionError {
    const { main, other } = this;
    const problem = `${option}: there is no ${main.transposed ? 'variable' : 'column'} ${describe(name)}`;
    if (this.fitsOtherAxis(name))
      return new OptionError(
        `${problem}, but the other axis of ${main.table.source} has that name: try ${transposeAdvice(main)}`,
      );
    const all = [...(other?.frame.names ?? []), ...main.names];
    const most = Math.max(1, Math.floor(name.length / 3));
    const wanted = name.toLowerCase();
    const near = all
      .map((each) => ({ each, apart: distance(wanted, each.toLowerCase()) }))
      .filter(
        ({ each, apart }) =>
          (apart <= most && apart < name.length) || (name.length > 2 && each.toLowerCase().includes(wanted)),
      )
      .sort((a, b) => a.apart - b.apart)
      .slice(0, 5)
      .map(({ each }) => describe(each));
    return new OptionError(
      `${problem}. ${near.length > 0 ? `Did you mean ${near.join(' or ')}?` : `There are ${listSome(all, 8)}`}`,
    );
  }

  fitsOtherAxis(name: string): boolean {
    const { table, transposed } = this.main;
    return (transposed ? table.columnNames : (table.rowNames ?? [])).includes(name);
  }
}
