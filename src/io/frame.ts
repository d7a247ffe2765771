import { describe, InputError } from '../data/errors.ts';
import type { Words } from './cells.ts';
import { type Axis, range, type Table, visitBands } from './table.ts';

/** One variable, with a cell for each sample. A cell with neither a number nor a word is missing. */
export interface Column {
  name: string;
  numbers: Float64Array;
  words: (string | undefined)[];
  /** Begins a message about a cell. */
  place(sample: number): string;
}

/** A cell as it was written, or '' if it is missing. */
export function textAt({ numbers, words }: Column, sample: number): string {
  return words[sample] ?? (Number.isNaN(numbers[sample]) ? '' : String(numbers[sample]));
}

/** A table seen as samples by variables, whichever way it lies. */
export class Frame {
  readonly n: number;
  /** One for each variable. A repeated name gets a suffix: a, a.1, a.2. */
  readonly names: string[];
  /** The names as they are in the file. */
  readonly written: string[];
  /** The samples' names, where they are the header. */
  readonly sampleNames: string[] | null = null;
  /** The table's columns that hold only words about its rows. */
  readonly labelColumns: string[] = [];
  /** By variable, then sample. */
  readonly words: Words;
  /** Each sample's row, or its column if the table is transposed. */
  private readonly strips: number[];

  /** `ignore` may name columns of a transposed table, which are then no samples. */
  static async open(table: Table, transposed: boolean, ignore: readonly string[] = []): Promise<Frame> {
    return new Frame(table, transposed, ignore, transposed ? await findLabelColumns(table) : []);
  }

  private constructor(
    readonly table: Table,
    readonly transposed: boolean,
    ignore: readonly string[],
    labels: number[],
  ) {
    const { columnNames, rowNames, rowCount } = table;
    if (transposed) {
      const isSample = (j: number) => !rowNames || !(j === 0 || labels.includes(j) || ignore.includes(columnNames[j]));
      this.labelColumns = labels.map((j) => columnNames[j]);
      this.strips = range(columnNames.length).filter(isSample);
      this.sampleNames = rowNames && this.strips.map((j) => columnNames[j]);
      this.written = rowNames ?? range(rowCount).map(String);
      this.words = transpose(table.words, this.strips);
    } else {
      this.strips = range(rowCount);
      this.written = columnNames;
      this.words = table.words;
    }
    this.n = this.strips.length;
    this.names = distinctNames(this.written.map((name, j) => name || `unnamed${j + 1}`));
  }

  place(sample: number, variable: number): string {
    const { source, placeOf, columnNames } = this.table;
    const name = describe(this.names[variable]);
    if (!this.transposed) return `${source}, ${placeOf(sample)}: column ${name}`;
    return `${source}, ${placeOf(variable)}, column ${describe(columnNames[this.strips[sample]])}: ${name}`;
  }

  /** The variable of this name, or -1. */
  find(name: string): number {
    const variable = this.names.indexOf(name);
    if (this.written.indexOf(name) !== this.written.lastIndexOf(name))
      throw new InputError(`${this.table.source} has more than one variable named ${describe(name)}`);
    return variable;
  }

  /** One pass over these cells. `visit` gets the axes of the samples, then of the variables. */
  visit(
    samples: readonly number[],
    variables: readonly number[],
    visit: (values: ArrayLike<number>, samples: Axis, variables: Axis) => void,
  ): Promise<void> {
    const strips = samples.map((sample) => this.strips[sample]);
    return this.transposed
      ? visitBands(this.table, { rows: variables, columns: strips }, (values, rows, columns) =>
          visit(values, columns, rows),
        )
      : visitBands(this.table, { rows: strips, columns: variables }, visit);
  }

  /** Fills one of `targets` for each variable. */
  copy(samples: readonly number[], variables: readonly number[], targets: Float64Array[]): Promise<void> {
    return this.visit(samples, variables, (values, { offsets, places }, across) => {
      for (let k = 0; k < across.offsets.length; k++) {
        const target = targets[across.places[k]];
        const start = across.offsets[k];
        for (let i = 0; i < offsets.length; i++) target[places[i]] = values[start + offsets[i]];
      }
    });
  }

  async columns(variables: readonly number[]): Promise<Column[]> {
    const numbers = variables.map(() => new Float64Array(this.n));
    await this.copy(range(this.n), variables, numbers);
    return variables.map((j, k) => ({
      name: this.names[j],
      numbers: numbers[k],
      words: this.words.get(j) ?? [],
      place: (sample) => this.place(sample, j),
    }));
  }
}

/** The columns after the first that have words and no numbers, such as genes' descriptions. */
async function findLabelColumns(table: Table): Promise<number[]> {
  const columns = [...table.words.keys()].filter((j) => j > 0);
  const hasNumber = columns.map(() => false);
  await visitBands(table, { rows: range(table.rowCount), columns }, (values, down, across) => {
    for (const [k, place] of across.places.entries())
      hasNumber[place] ||= down.offsets.some((offset) => !Number.isNaN(values[offset + across.offsets[k]]));
  });
  const labels = columns.filter((_, k) => !hasNumber[k]);
  // In a table of genotypes, words are the data.
  return labels.length < table.columnNames.length - 1 ? labels : [];
}

function transpose(words: Words, columns: number[]): Words {
  const byRow: Words = new Map();
  for (const [sample, column] of columns.entries()) {
    // Unlike a loop, this skips the holes.
    words.get(column)?.forEach((word, row) => {
      if (!byRow.has(row)) byRow.set(row, []);
      (byRow.get(row) as (string | undefined)[])[sample] = word;
    });
  }
  return byRow;
}

function distinctNames(written: string[]): string[] {
  const taken = new Set(written);
  if (taken.size === written.length) return written;
  const nextSuffix = new Map<string, number>();
  return written.map((name) => {
    let suffix = nextSuffix.get(name) ?? 0;
    while (suffix > 0 && taken.has(`${name}.${suffix}`)) suffix++;
    nextSuffix.set(name, suffix + 1);
    return suffix > 0 ? `${name}.${suffix}` : name;
  });
}

/** The names that occur more than once. */
export function repeatsAmong(names: readonly string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(names.filter((name) => seen.size === seen.add(name).size))];
}
