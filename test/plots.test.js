import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { crossValidate, Design, lasso, SCREENING_METHODS, screeningStudy, simulateExpression } from '../src/index.ts';
import { readTable, toDataset } from '../src/io/index.ts';
import {
  crossValidationFigure,
  drawFigure,
  METHOD_STYLES,
  pathFigure,
  performanceFigure,
  rocFigure,
} from '../src/plots/index.ts';
import {
  reportDiagnosis,
  reportFiles,
  reportFit,
  reportInference,
  reportMirrorStudy,
  reportScreening,
  reportZonalStudy,
} from '../src/reports/index.ts';

const { document } = parseHTML('<html></html>');
const { x, y, names, truth } = simulateExpression({ n: 40, p: 50, actives: 2 });
const design = new Design(x, { names });
const textsOf = (figure, selector = 'text') =>
  [...drawFigure(figure, { document }).querySelectorAll(selector)].map((each) => each.textContent);

test('paths name the leading variables, and label their axes', async () => {
  const path = await lasso(design, y);
  const texts = textsOf(pathFigure(path, path.lambdas[20]));
  expect(texts).toEqual(expect.arrayContaining([...truth.map((j) => names[j]), 'Coefficient', 'chosen']));
});

test('cross-validation has a curve for each α', async () => {
  const figure = crossValidationFigure(await crossValidate(x, y, { alpha: [1, 0.5], seed: 1 }));
  expect(textsOf(figure)).toEqual(expect.arrayContaining(['α = 1', 'α = 0.5', 'min', '1se']));
});

test('every method has a style of its own', () => {
  expect(new Set(SCREENING_METHODS.map((method) => JSON.stringify(METHOD_STYLES[method]))).size).toBe(9);
});

test('ROC curves end on the line of the largest limit, and the best performance is marked', async () => {
  const study = await screeningStudy(design, {
    runs: 5,
    snr: [1],
    s0: [10],
    corr: ['norm'],
    methods: ['mer', 'sis', 'lasso'],
    seed: 1,
  });
  const figure = rocFigure(study.scenarios);
  const [falsePositives, truePositives] = figure.panels[0].series[1].points.at(-1);
  expect(falsePositives + truePositives).toBeCloseTo(0.9 * 40, 10);
  expect(textsOf(figure)).toEqual(expect.arrayContaining(['0.5n', '0.9n', 'mer', 'sis', 'lasso']));
  const best = [0, 1].map((k) =>
    Math.max(...study.bySetting[0].methods.map(({ performance }) => performance[k].performance)).toFixed(1),
  );
  expect(textsOf(performanceFigure(study), '[font-weight="700"] text')).toEqual(best);
});

const load = async (response, options) => {
  const text = [['y', ...names.with(truth[1], 'a\u0007b')], ...x.map((row, i) => [response[i], ...row])].join('\n');
  return toDataset(await readTable(new Blob([text]), 'file'), { response: 'y', ...options });
};
const constant = y.map(() => 1.5);

test.each([
  ['a screening of nothing', async () => reportScreening(await load(constant))],
  ['a fit of nothing', async () => reportFit(await load(constant))],
  ['a cross-validation of nothing', async () => reportFit(await load(constant), { select: 'cv' })],
  ['a ridge fit', async () => reportFit(await load(y), { alpha: [0] })],
  ['a grid that ends at 0', async () => reportFit(await load(y), { lambda: [1, 0.1, 0], alpha: [0.5] })],
  ['a fit with covariates', async () => reportFit(await load(y, { covariates: ['gene50'] }), { select: 'bic' })],
  ['a single split', async () => reportInference(await load(y), { splits: 1 })],
  ['stability selection', async () => reportInference(await load(y), { method: 'stability', pairs: 10 })],
  ['a diagnosis', async () => reportDiagnosis(await load(y))],
  ['a mirror study without signal', () => reportMirrorStudy({ runs: 2, blocks: 5, activities: [0], shares: [1] })],
  ['a zonal study of one size', () => reportZonalStudy(null, { runs: 1, splits: 2, sizes: [0] })],
])('%s is reported as plain data, and drawn with finite numbers', async (_, analyse) => {
  const report = await analyse();
  const files = await reportFiles(JSON.parse(JSON.stringify(report)), { document });
  expect(files).toEqual(await reportFiles(report, { document }));
  for (const [name, text] of Object.entries(files)) {
    expect(text, name).not.toMatch(/NaN|Infinity|undefined/);
    if (name.endsWith('.svg')) expect(text).not.toContain('\u0007');
  }
});
