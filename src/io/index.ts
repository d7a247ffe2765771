export type { Contents } from './contents.ts';
export { type Dataset, type DatasetOptions, type Factor, type SupervisedDataset, toDataset } from './dataset.ts';
export { groupsOf, parseGroups } from './group-file.ts';
export { MISSING_POLICIES, type MissingPolicy } from './missing.ts';
export { type Coding, codingOf, type Predictors, toPredictors } from './predictors.ts';
export { type ReadOptions, readTable } from './read-table.ts';
export { formatCsv, mirrorTables, type Rows, screenTable, studyTables } from './result-tables.ts';
export type { LayoutOptions } from './sources.ts';
export { previewTable, type Table } from './table.ts';
