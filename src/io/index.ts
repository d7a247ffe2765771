export { formatCsv, parseTable, type Table } from './csv.ts';
export { parseGroups } from './group-file.ts';
export { mirrorTables, type Rows, screenTable, studyTables } from './result-tables.ts';
export { readTable, type SplitOptions, splitTable } from './table.ts';
