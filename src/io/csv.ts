import Papa from 'papaparse';

export type Cell = string | number | null;

/** A header row, then rows of values. */
export type Rows = Cell[][];

/** Writes rows as CSV. Text that a spreadsheet would run as a formula is kept as text. */
export function formatCsv(rows: Rows): string {
  // Papa's own pattern misses text that spans lines.
  return `${Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/, newline: '\n' })}\n`;
}

/** A list in one argument. As in CSV, an item that has a comma goes in double quotes. */
export function formatList(items: readonly Cell[]): string {
  return Papa.unparse([items]);
}

export function parseList(text: string): string[] {
  const [items = ['']] = Papa.parse<string[]>(text, { delimiter: ',', newline: '\r\n' }).data;
  return items.map((item) => item.trim());
}
