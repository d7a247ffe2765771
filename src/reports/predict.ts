import { predict, type SavedModel } from '../index.ts';
import type { Predictors } from '../io/index.ts';
import { count, createReport, type Report } from './report.ts';
import { type Fields, fourDigits, tabulate } from './table.ts';

export async function reportPrediction(model: SavedModel, data: Predictors): Promise<Report> {
  const { x, names, sampleNames: samples, notes, warnings } = data;
  const { response, family, classes = ['0', '1'] } = model;
  const predictions = await predict(model, x, { names });
  const labels =
    family === 'binomial' ? (await predict(model, x, { names, type: 'class' })).map((k) => classes[k]) : null;

  const fields: Fields<number> = labels
    ? { probability: [`probability of ${classes[1]}`, (value) => value], class: ['class', (_, i) => labels[i]] }
    : { prediction: ['prediction', (value) => value, 'precise'] };
  const table = tabulate(predictions, { sample: ['sample', (_, i) => samples[i]], ...fields });
  const sorted = predictions.toSorted((a, b) => a - b);
  const tally = classes.map((label) => `${labels?.filter((each) => each === label).length} as ${label}`);
  const summary = labels
    ? `The model classes ${tally.join(' and ')}.`
    : `The predictions run from ${fourDigits(sorted[0])} to ${fourDigits(sorted[sorted.length - 1])}.`;
  const result = {
    n: samples.length,
    p: names.length,
    response,
    samples,
    predictions,
    ...(labels && { classes, labels }),
    notes,
    warnings,
    backend: 'cpu' as const,
  };
  return createReport(result, {
    title: `Predictions of ${response ?? 'the response'}`,
    facts: [
      `${count(samples.length, 'sample')}, ${count(names.length, 'variable')} in the model, response ${response ?? 'unnamed'}`,
      ...notes,
    ],
    conclusion: [samples.length > 0 ? summary : 'No sample is left to predict.'],
    tables: [{ name: 'predictions', title: 'Predictions', ...table }],
  });
}
