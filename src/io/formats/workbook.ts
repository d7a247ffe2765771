import { unzipSync } from 'fflate';
import readWorkbookFile from 'read-excel-file/universal';
import { describe, InputError, listSome, OptionError } from '../../data/errors.ts';
import { checkLimit } from '../../data/limits.ts';
import { cellText } from '../cells.ts';
import type { Contents } from '../contents.ts';
import { findHeader, spanOf } from '../header.ts';
import type { Table } from '../table.ts';
import { skippedNote, TableBuilder } from '../table-builder.ts';

const OPENING_ROWS = 200;

/** The cells from A1 to the last row and column that have a value. The reader makes room for all of them. */
function areaOf(sheet: Uint8Array): number {
  let [rows, lastColumn] = [0, ''];
  for (const [, column, row] of new TextDecoder().decode(sheet).matchAll(/\br="([A-Z]{1,3})(\d+)"[^<>/]*>/g)) {
    rows = Math.max(rows, Number(row));
    if (column.length > lastColumn.length || (column.length === lastColumn.length && column > lastColumn))
      lastColumn = column;
  }
  return rows * [...lastColumn].reduce((index, letter) => 26 * index + letter.charCodeAt(0) - 64, 0);
}

function checkArchive(bytes: ArrayBuffer, source: string): void {
  let size = 0;
  const sheets = Object.values(
    unzipSync(new Uint8Array(bytes), {
      filter({ name, originalSize }) {
        size += originalSize;
        checkLimit('bytes of unpacked workbook', size, source);
        return /^xl\/worksheets\/[^/]+\.xml$/.test(name);
      },
    }),
  );
  if (sheets.length === 0)
    throw new InputError(`${source} is a zip archive but no xlsx workbook; unpack it, or save it as xlsx`);
  const area = sheets.reduce((sum, sheet) => sum + areaOf(sheet), 0);
  checkLimit('cells in a workbook', area, `${source}, from A1 to its last value,`);
}

/** Reads the named sheet of an xlsx file, or else the first that has a table. */
export async function readWorkbook(contents: Contents, source: string, sheet?: string): Promise<Table> {
  checkLimit('bytes of unpacked workbook', contents.size, source);
  const bytes = await contents.slice(0, contents.size).arrayBuffer();
  checkArchive(bytes, source);
  const sheets = (await readWorkbookFile(bytes)).filter(({ data }) => data.length > 0);
  const names = listSome(sheets.map((each) => each.sheet));
  const chosen =
    sheet === undefined
      ? (sheets.find(({ data }) => data.length > 2 && data[0].length > 1) ?? sheets[0])
      : sheets.find((each) => each.sheet === sheet);
  if (sheets.length === 0) throw new InputError(`${source} is empty`);
  if (!chosen) throw new OptionError(`${source} has no sheet ${describe(sheet)}. Its sheets are ${names}`);

  const rows = chosen.data
    .map((cells, index) => ({ cells: cells.map(cellText), line: index + 1 }))
    .filter(({ cells }) => spanOf(cells) > 0);
  const header = findHeader(
    rows.slice(0, OPENING_ROWS).map(({ cells }) => cells),
    source,
  );
  const builder = new TableBuilder(source, header, 'row', 'point');
  for (const { cells, line } of rows.slice(header.index + 1)) builder.add(line, cells);
  const notes = skippedNote(source, header.index);
  if (sheet === undefined && sheets.length > 1)
    notes.push(`${source}: sheet ${describe(chosen.sheet)} is read; --sheet chooses among ${names}`);
  return builder.finish(notes);
}
