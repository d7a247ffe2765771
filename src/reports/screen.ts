import { listSome } from '../data/errors.ts';
import { type ScreeningMethod, type ScreenOptions, screen } from '../index.ts';
import type { SupervisedDataset } from '../io/index.ts';
import { scoreName, screenFigure } from '../plots/model-figures.ts';
import { withStatedFamily } from './family.ts';
import { count, dataReport, namesOf, type Report, twinNames } from './report.ts';
import { tabulate } from './table.ts';

export const METHOD_NAMES: Record<ScreeningMethod, string> = {
  lasso: 'Lasso',
  lenet: 'Light elastic net',
  henet: 'Heavy elastic net',
  mer: 'Minimal ridge',
  sis: 'Correlation screening',
  adaptive: 'Adaptive lasso',
  scad: 'SCAD',
  mcp: 'MCP',
  isis: 'Iterated correlation screening',
};

export type ScreenRequest = Omit<ScreenOptions, 'covariates'>;

export async function reportScreening(dataset: SupervisedDataset, request: ScreenRequest = {}): Promise<Report> {
  const data = withStatedFamily(dataset, request.family);
  const { x, y, family, covariates } = data;
  const result = await screen(x, y, { ...request, family, covariates });
  const { ranking, scores, method } = result;
  const names = namesOf(x, ranking);
  const kept = `${METHOD_NAMES[method]} kept ${names.length} of ${count(x.p - covariates.length, 'variable')}`;
  const table = tabulate(ranking, {
    rank: ['rank', (_, k) => k + 1],
    variable: ['variable', (_, k) => names[k]],
    score: ['score', (_, k) => scores[k]],
    identical: ['identical to', (column) => twinNames(x, column)],
  });
  return dataReport(
    data,
    { names, family, ...result },
    {
      title: `Screening for ${data.response}`,
      conclusion: [
        names.length > 0 ? `${kept}, led by ${listSome(names.slice(0, 5))}.` : `${kept}.`,
        'This is a shortlist, not a test: it aims to hold those that matter, and holds others too.',
      ],
      tables: [
        { name: 'screen', title: 'Kept variables', note: `Score: ${scoreName(result).toLowerCase()}.`, ...table },
      ],
      figures: [screenFigure(result, x)],
    },
  );
}
