/** GEO series matrices and GCT files: tab-separated, with genes in rows and facts about the samples above them. */
import { InputError } from '../../data/errors.ts';
import type { Table } from '../table.ts';
import { TableBuilder } from '../table-builder.ts';
import { looseCells, type TextRecord } from './records.ts';

export interface Dialect {
  /** The header's index among the records. */
  headerIndex: number;
  /** How many columns after the first describe the genes. */
  labelColumns: number;
  header(names: string[]): string[];
  /** Whether a record below the header is the format's own, and no row of the table. */
  takes(text: string): boolean;
  finish(table: Table): Table;
}

/** By name, one value for each sample. */
type Facts = Map<string, string[]>;

export function expressionDialect(opening: TextRecord[], source: string): Dialect | null {
  const begin = opening.findIndex(({ text }) => text.startsWith('!series_matrix_table_begin'));
  if (begin >= 0) return seriesMatrix(opening.slice(0, begin), source);
  return opening.length > 2 && /^#1\.[23]\s*$/.test(opening[0].text) ? gct(opening[1].text, source) : null;
}

function withFacts(table: Table, facts: Facts): Table {
  if (facts.size === 0) return { ...table, transposed: true };
  const header = { names: ['sample', ...facts.keys()], indent: 0, short: false };
  const builder = new TableBuilder(`the sample annotations of ${table.source}`, header, 'row', 'point');
  for (const [i, sample] of table.columnNames.slice(1).entries())
    builder.add(i + 1, [sample, ...[...facts.values()].map((values) => values[i] ?? '')]);
  return { ...table, transposed: true, annotations: builder.finish([]) };
}

function seriesMatrix(metadata: TextRecord[], source: string): Dialect {
  const facts: Facts = new Map();
  for (const { text } of metadata) {
    const [key, ...cells] = looseCells(text, '\t');
    const [, field] = /^!Sample_(title|geo_accession|source_name_ch1|characteristics_ch\d)$/.exec(key) ?? [];
    for (const [i, cell] of field ? cells.entries() : []) {
      // Samples need not list their characteristics in the same order.
      const [, name = field, value = cell] = (field.startsWith('char') && /^([^:]+):(.*)$/.exec(cell)) || [];
      if (value === '') continue;
      if (!facts.has(name)) facts.set(name, []);
      (facts.get(name) as string[])[i] = value;
    }
  }
  let ended = false;
  return {
    headerIndex: metadata.length + 1,
    labelColumns: 0,
    header: (names) => names,
    takes(text) {
      ended ||= text.startsWith('!series_matrix_table_end');
      return ended;
    },
    finish(table) {
      if (!ended) throw new InputError(`${source} is cut short: it has no !series_matrix_table_end`);
      return withFacts(table, facts);
    },
  };
}

/** Version 1.2 has one column of descriptions. Version 1.3 counts such columns, and rows about the samples. */
function gct(sizes: string, source: string): Dialect {
  const [genes, samples, labelColumns = 1, factRows = 0] = sizes.trim().split(/\s+/).map(Number);
  const facts: Facts = new Map();
  let taken = 0;
  return {
    headerIndex: 2,
    labelColumns,
    header: (names) => names.toSpliced(1, labelColumns),
    takes(text) {
      if (taken++ >= factRows) return false;
      const cells = looseCells(text, '\t');
      facts.set(cells[0], cells.slice(1 + labelColumns));
      return true;
    },
    finish(table) {
      const found = [table.rowCount, table.columnNames.length - 1];
      if (found[0] !== genes || found[1] !== samples)
        throw new InputError(`${source} declares ${genes} × ${samples} values, but has ${found.join(' × ')}`);
      return withFacts(table, facts);
    },
  };
}
