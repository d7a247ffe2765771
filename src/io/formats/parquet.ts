import { type FileMetaData, parquetMetadataAsync, parquetRead, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { checkLimit } from '../../data/limits.ts';
import { CellReader, cellText } from '../cells.ts';
import type { Contents } from '../contents.ts';
import type { Table } from '../table.ts';

/** pandas stores its index after the other columns. */
function indexFirst(metadata: FileMetaData): string[] {
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const pandas = metadata.key_value_metadata?.find(({ key }) => key === 'pandas')?.value;
  const [index] = (pandas && JSON.parse(pandas).index_columns) || [];
  return names.includes(index) ? [index, ...names.filter((name) => name !== index)] : names;
}

export async function readParquet(contents: Contents, source: string): Promise<Table> {
  const file = {
    byteLength: contents.size,
    slice: (start: number, end = contents.size) => contents.slice(start, end).arrayBuffer(),
  };
  const metadata = await parquetMetadataAsync(file);
  const names = indexFirst(metadata);
  const rowCount = Number(metadata.num_rows);
  checkLimit('rows', rowCount, source);
  checkLimit('cells', rowCount * names.length, source);

  const cells = new CellReader('point');
  const bands = names.map((_, first) => ({ first, count: 1, values: new Float64Array(rowCount) }));
  const columnOf = new Map(names.map((name, column) => [name, column]));
  const rowNames = new Array<string>(rowCount);
  await parquetRead({
    file,
    metadata,
    compressors,
    onChunk({ columnName, columnData, rowStart }) {
      const column = columnOf.get(columnName) as number;
      const { values } = bands[column];
      for (let k = 0, row = rowStart; k < columnData.length; k++, row++) {
        const cell = columnData[k];
        values[row] = typeof cell === 'number' ? cell : cells.read(cellText(cell), row, column);
        if (column === 0) rowNames[row] = cellText(cell).trim();
      }
    },
  });
  return {
    source,
    columnNames: names.map((name) => (name === '__index_level_0__' ? '' : name.trim())),
    rowNames,
    rowCount,
    transposed: false,
    annotations: null,
    notes: [],
    order: 'column-major',
    bands: () => bands,
    words: cells.words,
    placeOf: (row) => `row ${row + 1}`,
  };
}
