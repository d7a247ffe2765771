/** A report as text. */
import { printable } from '../plots/printable.ts';
import { formatCell, provenance, type Report, type ReportTable, shownColumns } from '../reports/index.ts';

const MOST_ROWS = 60;
const MOST_CHARACTERS = 60;

export function align(rows: string[][], toRight: boolean[]): string[] {
  const widths = toRight.map((_, j) => Math.max(...rows.map((row) => row[j].length)));
  const pad = (text: string, j: number) => (toRight[j] ? text.padStart(widths[j]) : text.padEnd(widths[j]));
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Long cells and long tables are cut short. */
function tableLines(table: ReportTable): string[] {
  const { rows, title, note } = table;
  const shorten = (text: string) => (text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text);
  const columns = shownColumns(table);
  const body = rows.slice(0, MOST_ROWS).map((row) => columns.map((each) => shorten(formatCell(row[each.index], each))));
  return [
    `${title}:`,
    ...align(
      [columns.map(({ label }) => label), ...body],
      columns.map(({ numeric }) => numeric),
    ),
    ...(rows.length > MOST_ROWS ? [`… and ${rows.length - MOST_ROWS} more, which --out and --json give`] : []),
    ...(note?.split(/(?<=\.) /) ?? []),
  ];
}

/** Everything but the figures and the warnings. */
export function reportText(report: Report): string {
  const tables = report.tables.filter(({ detail }) => !detail).map(tableLines);
  return [report.facts, report.conclusion, ...tables, [provenance(report)]]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n');
}
