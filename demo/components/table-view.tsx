import type { Cell } from 'lassoscreen/io';
import { cellClass, formatCell, type ReportTable, shownColumns, tableCsv } from 'lassoscreen/reports';
import { useMemo, useState } from 'preact/hooks';
import { download } from '../download.ts';

const PAGE = 25;
const LEAST_TO_SEARCH = 8;
const collator = new Intl.Collator(undefined, { numeric: true });

interface Order {
  index: number;
  sign: 1 | -1;
}

/** Empty cells come last in either direction. */
function compare(a: Cell, b: Cell, sign: number): number {
  const [first, second] = [a ?? '', b ?? ''];
  if (first === '' || second === '') return Number(first === '') - Number(second === '');
  return sign * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b)));
}

export function TableView({ table }: { table: ReportTable }) {
  const { name, title, note } = table;
  const [query, setQuery] = useState('');
  const [order, setOrder] = useState<Order | null>(null);
  const [limit, setLimit] = useState(PAGE);
  const columns = useMemo(() => shownColumns(table), [table]);
  const rows = useMemo(() => {
    const wanted = query.trim().toLowerCase();
    const found = table.rows.filter(
      (row) => !wanted || row.some((cell) => typeof cell === 'string' && cell.toLowerCase().includes(wanted)),
    );
    return order ? found.sort((a, b) => compare(a[order.index], b[order.index], order.sign)) : found;
  }, [table, query, order]);
  const sortBy = (index: number) => setOrder({ index, sign: order?.index === index && order.sign === 1 ? -1 : 1 });
  const direction = order?.sign === 1 ? 'ascending' : 'descending';

  return (
    <section aria-label={title}>
      <div class="bar">
        <h3 class="heading">{title}</h3>
        {table.rows.length >= LEAST_TO_SEARCH && (
          <input
            type="search"
            aria-label={`Search ${title}`}
            placeholder="Search"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
        )}
        <button
          type="button"
          class="small"
          aria-label={`Download ${name}.csv`}
          onClick={() => download(`${name}.csv`, tableCsv(table))}
        >
          ↓ CSV
        </button>
      </div>
      {note && <p class="note">{note}</p>}
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th
                  key={column.key}
                  class={cellClass(column)}
                  aria-sort={order?.index === column.index ? direction : undefined}
                >
                  <button type="button" onClick={() => sortBy(column.index)}>
                    {column.label}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, limit).map((row) => (
              <tr>
                {columns.map((column) => (
                  <td key={column.key} class={cellClass(column, row[column.index])}>
                    {formatCell(row[column.index], column)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length === 0 && <p class="note">Nothing matches.</p>}
      {rows.length > limit && (
        <p class="note">
          {limit} of {rows.length} rows.{' '}
          <button type="button" class="link" onClick={() => setLimit(limit + 4 * PAGE)}>
            Show more
          </button>
        </p>
      )}
    </section>
  );
}
