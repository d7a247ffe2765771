import { Command } from 'commander';
import { InputError } from '../data/errors.ts';
import { checkSavedModel } from '../estimators/saved-model.ts';
import { predict, type SavedModel } from '../index.ts';
import { type Coding, formatCsv, type Rows, toPredictors } from '../io/index.ts';
import { checkCoding } from '../io/predictors.ts';
import { type OutputFlags, withOutputFlags } from './arguments.ts';
import { FILE_HELP, type LayoutFlags, loadTables, withLayoutFlags } from './data.ts';
import { loadText, openOutput } from './files.ts';
import { formatTable, printable, report } from './terminal.ts';

async function loadModel(path: string): Promise<{ model: SavedModel; coding?: Coding }> {
  const text = await loadText(path);
  try {
    const { coding, ...model } = JSON.parse(text) ?? {};
    return { model: checkSavedModel(model), coding: coding && checkCoding(coding) };
  } catch (cause) {
    const problem =
      cause instanceof SyntaxError
        ? 'This is not JSON; --model takes the model.json that fit writes'
        : (cause as Error).message;
    throw new InputError(`${path}: ${problem}`, { cause });
  }
}

type Flags = OutputFlags & LayoutFlags & { model: string };

async function run(file: string, { model: modelFile, out, json, ...flags }: Flags): Promise<void> {
  const { model, coding } = await loadModel(modelFile);
  const { table, options } = await loadTables(file, flags);
  const wanted = model.variables.map(({ name }) => name);
  const { x, names, sampleNames: samples, notes, warnings } = await toPredictors(table, wanted, { ...options, coding });
  const write = await openOutput(out, [file, flags.samples, modelFile]);
  const predictions = await predict(model, x, { names });

  const rows: Rows = [['sample', 'prediction'], ...predictions.map((value, i) => [samples[i], value])];
  await write({ 'predictions.csv': formatCsv(rows) });
  const { response } = model;
  const size = `${samples.length} samples, ${names.length} variables in the model, response ${response ?? 'unnamed'}`;
  report({ n: samples.length, p: names.length, response, samples, predictions, notes, warnings }, json, () =>
    [...[size, ...notes].map(printable), '', formatTable(rows, (value) => value.toPrecision(7))].join('\n'),
  );
}

const command = new Command('predict')
  .description("predict new samples' responses from a saved model")
  .argument('<file>', FILE_HELP)
  .requiredOption('--model <file>', 'the model.json that fit --out wrote');

export const predictCommand = withLayoutFlags(withOutputFlags(command)).action(run);
