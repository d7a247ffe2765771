/** The look of a report, in its own file and in a page that shows one. */
export const REPORT_STYLE = `
:root {
  color-scheme: light dark;
  --page: #ffffff; --panel: #f4f6f9; --line: #d9dee6; --text: #1b2028; --muted: #59626f;
  --accent: #00649e; --warning: #fdf4dd;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1d222a; --line: #363e4a; --text: #e7eaef; --muted: #a3acb9;
    --accent: #6cbdee; --warning: #352c15;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
.report { overflow-wrap: anywhere; }
main.report { max-width: 912px; margin: 0 auto; padding: 32px 16px; }
.report .title { margin: 0 0 12px; font-size: 1.5rem; line-height: 1.25; }
.report .heading { margin: 0; font-size: 1.05rem; }
.report section { margin-top: 28px; }
.report .finding, .report .warnings { padding: 10px 16px; border-radius: 6px; }
.report .finding { background: var(--panel); border-left: 4px solid var(--accent); }
.report .finding p { margin: 4px 0; }
.report .warnings { background: var(--warning); }
.report ul { margin: 4px 0; padding-left: 20px; }
.report .note { margin: 4px 0 10px; color: var(--muted); font-size: 0.875rem; }
.report svg { display: block; max-width: 100%; height: auto; }
.narrow { display: none; }
@media (max-width: 600px) { .wide { display: none; } .narrow { display: block; } }
.report pre { margin: 8px 0; padding: 10px 12px; border-radius: 6px; background: var(--panel); font-size: 0.85rem; white-space: pre-wrap; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap; }
th { color: var(--muted); font-weight: 600; }
.number { text-align: right; }
td.long { min-width: 18em; white-space: normal; }
`;
