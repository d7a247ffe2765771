import { provenance, type Report, type ReportTable, reportHtml } from 'lassoscreen/reports';
import { useEffect, useRef, useState } from 'preact/hooks';
import { download } from '../download.ts';
import { FigureView } from './figure-view.tsx';
import { TableView } from './table-view.tsx';

function List({ items }: { items: string[] }) {
  return (
    <ul>
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
}

function FoldedTable({ table }: { table: ReportTable }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{table.title}</summary>
      {open && <TableView table={table} />}
    </details>
  );
}

/** With `announce`, it takes the focus when it appears, which on a phone also brings it into view. */
export function ReportView({ report, announce = true }: { report: Report; announce?: boolean }) {
  const { title, conclusion, warnings, figures, tables, attachments, facts, command } = report;
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (announce) heading.current?.focus();
  }, [announce]);

  return (
    <article class="report">
      <div class="bar">
        <h2 class="title" ref={heading} tabIndex={-1}>
          {title}
        </h2>
        {Object.entries(attachments).map(([name, text]) => (
          <button
            key={name}
            type="button"
            class="small"
            aria-label={`Download ${name}`}
            onClick={() => download(name, text)}
          >
            ↓ {name}
          </button>
        ))}
        <button
          type="button"
          class="small"
          aria-label="Download report.html"
          onClick={async () => download('report.html', await reportHtml(report))}
        >
          ↓ Report
        </button>
      </div>
      <div class="finding">
        {conclusion.map((sentence) => (
          <p>{sentence}</p>
        ))}
      </div>
      <p class="note">{[...facts, provenance(report)].join(' · ')}</p>
      {warnings.length > 0 && (
        <section class="warnings">
          <h3 class="heading">Warnings</h3>
          <List items={warnings} />
        </section>
      )}
      {figures.map((figure) => (
        <FigureView key={figure.name} figure={figure} />
      ))}
      {tables.map((table) =>
        table.detail ? (
          table.rows.length > 0 && <FoldedTable key={table.name} table={table} />
        ) : (
          <TableView key={table.name} table={table} />
        ),
      )}
      {command && (
        <section>
          <h3 class="heading">To repeat this on the command line</h3>
          <pre>{command}</pre>
        </section>
      )}
    </article>
  );
}
