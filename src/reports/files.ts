/** A report as files. The plotting code is loaded only here, and only when it is needed. */
import { formatCsv } from '../io/csv.ts';
import type { DrawOptions, Figure } from '../plots/index.ts';
import { provenance, type Report } from './report.ts';
import { REPORT_STYLE } from './style.ts';
import { cellClass, formatCell, type ReportTable, shownColumns } from './table.ts';

const MOST_ROWS = 500;
const PHONE_WIDTH = 350;

/** An element whose content is text, whatever that text looks like. */
function element(tag: string, text: string, className?: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<${tag}${className ? ` class="${className}"` : ''}>${escaped}</${tag}>`;
}

function section(title: string, note: string | undefined, body: string, className = ''): string {
  const head = element('h2', title, 'heading') + (note ? element('p', note, 'note') : '');
  return `<section${className && ` class="${className}"`}>${head}${body}</section>`;
}

const scrolling = (html: string) => `<div class="scroll" tabindex="0">${html}</div>`;
const list = (items: string[]) => `<ul>${items.map((item) => element('li', item)).join('')}</ul>`;

function tableSection(table: ReportTable): string {
  const { rows, name, title, note } = table;
  const columns = shownColumns(table);
  const header = columns.map((column) => element('th', column.label, cellClass(column)));
  const body = rows
    .slice(0, MOST_ROWS)
    .map((row) =>
      columns.map((column) =>
        element('td', formatCell(row[column.index], column), cellClass(column, row[column.index])),
      ),
    );
  const lines = [header, ...body].map((cells) => `<tr>${cells.join('')}</tr>`);
  const rest = rows.length > MOST_ROWS ? element('p', `${name}.csv has all ${rows.length} rows.`, 'note') : '';
  return section(title, note, scrolling(`<table>${lines.join('\n')}</table>`) + rest);
}

export function tableCsv({ columns, rows }: ReportTable): string {
  return formatCsv([columns.map(({ key }) => key), ...rows]);
}

/** One page that needs nothing else, and has no script. */
export async function reportHtml(report: Report, options?: DrawOptions): Promise<string> {
  const { drawFigure } = await import('../plots/index.ts');
  const { title, conclusion, figures, warnings, tables, facts, command } = report;
  // Without a script a figure cannot be redrawn to fit, so phones get their own.
  const drawn = (figure: Figure) =>
    `<div class="wide">${drawFigure(figure, options).outerHTML}</div>` +
    `<div class="narrow">${drawFigure(figure, { ...options, width: PHONE_WIDTH }).outerHTML}</div>`;
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    element('title', title),
    `<style>${REPORT_STYLE}</style>`,
    '<main class="report">',
    element('h1', title, 'title'),
    `<div class="finding">${conclusion.map((sentence) => element('p', sentence)).join('')}</div>`,
    ...figures.map((figure) => section(figure.title, figure.caption, drawn(figure))),
    ...(warnings.length > 0 ? [section('Warnings', undefined, list(warnings), 'warnings')] : []),
    ...tables.filter(({ detail }) => !detail).map(tableSection),
    section(
      'Data and method',
      undefined,
      list([...facts, provenance(report)]) + (command ? element('pre', command) : ''),
    ),
    '</main>',
    '</html>\n',
  ].join('\n');
}

/** By name: `report.html`, a CSV file for each table, an SVG file for each figure, and the attachments. */
export async function reportFiles(report: Report, options?: DrawOptions): Promise<Record<string, string>> {
  const { figureSvg } = await import('../plots/index.ts');
  return {
    'report.html': await reportHtml(report, options),
    ...Object.fromEntries(report.tables.map((table) => [`${table.name}.csv`, tableCsv(table)])),
    ...Object.fromEntries(report.figures.map((figure) => [`${figure.name}.svg`, figureSvg(figure, options)])),
    ...report.attachments,
  };
}
