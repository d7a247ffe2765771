/** Finds missing values, and drops or imputes them on request. */
import { InputError, listSome } from '../data/errors.ts';
import { type Column, textAt } from './frame.ts';
import type { Sources } from './sources.ts';

export const MISSING_POLICIES = ['error', 'drop-samples', 'drop-variables', 'impute'] as const;
export type MissingPolicy = (typeof MISSING_POLICIES)[number];

/** Where values are missing. */
export class Gaps {
  count = 0;
  readonly variables = new Set<string>();
  private readonly inSample: Uint8Array;
  private firstPlace = '';

  constructor(
    private readonly sources: Sources,
    private readonly samples: readonly number[],
  ) {
    this.inSample = new Uint8Array(sources.main.n);
  }

  searchColumns(columns: readonly Column[]): this {
    for (const column of columns) {
      for (const i of this.samples) {
        if (Number.isFinite(column.numbers[i])) continue;
        if (!Number.isNaN(column.numbers[i])) throw infinite(column.place(i));
        if (textAt(column, i) === '') this.add(i, column.name, () => column.place(i));
      }
    }
    return this;
  }

  /** For variables of the main table that have no words. */
  async searchTable(variables: readonly number[]): Promise<void> {
    const { main } = this.sources;
    await main.visit(this.samples, variables, (values, { offsets, places }, across) => {
      for (let k = 0; k < across.offsets.length; k++) {
        const start = across.offsets[k];
        for (let i = 0; i < offsets.length; i++) {
          const value = values[start + offsets[i]];
          if (!Number.isFinite(value)) this.addCell(value, this.samples[places[i]], variables[across.places[k]]);
        }
      }
    });
  }

  refuse(advice: string): void {
    const others = this.count > 1 ? `, the first of ${this.count} in ${listSome([...this.variables])}` : '';
    if (this.count > 0) throw new InputError(`${this.firstPlace} has a missing value${others}. ${advice}`);
  }

  /** The samples that have no gap. A warning names the rest. */
  completeSamples(): number[] {
    const dropped = this.samples.filter((i) => this.inSample[i]).map((i) => this.sources.nameOf(i));
    if (dropped.length > 0) {
      const what = `${dropped.length} of ${this.samples.length} samples for missing values in ${listSome([...this.variables])}`;
      this.sources.warnings.push(`Dropped ${what}: ${listSome(dropped, 10)}`);
    }
    return this.samples.filter((i) => !this.inSample[i]);
  }

  private addCell(value: number, sample: number, variable: number): void {
    const { main } = this.sources;
    if (!Number.isNaN(value)) throw infinite(main.place(sample, variable));
    this.add(sample, main.names[variable], () => main.place(sample, variable));
  }

  private add(sample: number, variable: string, place: () => string): void {
    if (this.count++ === 0) this.firstPlace = place();
    this.inSample[sample] = 1;
    this.variables.add(variable);
  }
}

function infinite(place: string): InputError {
  return new InputError(`${place} is infinite`);
}

/** Zero if no value is there, which makes the column constant. */
export function meanOfPresent(values: Float64Array): number {
  const present = values.filter((value) => !Number.isNaN(value));
  // Measuring from the first value keeps a constant column constant.
  return present.length === 0
    ? 0
    : present[0] + present.reduce((sum, value) => sum + (value - present[0]), 0) / present.length;
}

export function fillGaps(values: Float64Array, fill: number): void {
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) values[i] = fill;
}
